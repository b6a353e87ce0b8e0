#pragma once

#include <utility>

#include "graph/operators/operator.h"

namespace kakudai {

// y = (x - mean) / sqrt(variance + epsilon) * gamma + beta, with the mean and variance of each pixel's
// channels.
struct LayerNorm {
  std::vector<float> gamma;
  std::vector<float> beta;
  float epsilon = 0;

  static Signature signature() { return {}; }
  Numbers numbers() { return {&gamma, &beta}; }

  void check(Shapes inputs) const {
    if (std::cmp_not_equal(gamma.size(), inputs[0].channels) || beta.size() != gamma.size() ||
        !(epsilon > 0)) {
      throw UnsupportedModel("a layer normalises over more than its channels");
    }
  }

  static Shape shape(Shapes inputs) { return inputs[0]; }
  static bool fits(Shapes /*inputs*/) { return true; }
  static Window window() { return kPointwise; }
  static double cost() { return 3; }

  bool operator==(const LayerNorm&) const = default;
};

}  // namespace kakudai
