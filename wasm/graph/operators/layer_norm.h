#pragma once

#include <utility>

#include "graph/operators/operator.h"

namespace kakudai {

// Gives each pixel's channels a mean of 0 and a variance of 1, and then a gain and a bias.
struct LayerNorm {
  std::vector<float> gain;
  std::vector<float> bias;
  float epsilon = 0;

  static Signature signature() { return {}; }
  Numbers numbers() { return {&gain, &bias}; }

  void check(Shapes inputs) const {
    if (std::cmp_not_equal(gain.size(), inputs[0].channels) || bias.size() != gain.size() || !(epsilon > 0)) {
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
