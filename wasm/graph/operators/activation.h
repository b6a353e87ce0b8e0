#pragma once

#include <utility>

#include "graph/operators/operator.h"

namespace kakudai {

struct Activation {
  // Root is the square root, and 0 below 0.
  enum class Kind : std::uint8_t { Leaky, Sigmoid, Swish, Tanh, Clip, Erf, Gelu, Mish, Root };
  Kind kind = Kind::Leaky;
  std::vector<float> slopes;  // Leaky: one for all channels (0 is ReLU), or one for each (PReLU)
  float low = 0;              // Clip
  float high = 0;

  static Signature signature() { return {.needsMaps = false}; }
  Numbers numbers() { return {&slopes}; }

  void check(Shapes inputs) const {
    if (kind == Kind::Leaky && slopes.size() != 1 && std::cmp_not_equal(slopes.size(), inputs[0].channels)) {
      throw BadModel("a layer's slopes do not match its channels");
    }
    if (!(low <= high)) throw BadModel("a layer clips to an empty range");
  }

  static Shape shape(Shapes inputs) { return inputs[0]; }
  static bool fits(Shapes /*inputs*/) { return true; }
  static Window window() { return kPointwise; }
  static double cost() { return 1; }

  bool operator==(const Activation&) const = default;
};

}  // namespace kakudai
