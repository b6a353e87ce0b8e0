#pragma once

#include "graph/operators/operator.h"

namespace kakudai {

// Two inputs of one shape. One may be 1×1, or have one channel, and is then broadcast.
struct Binary {
  enum class Kind : std::uint8_t { Add, Subtract, Multiply, Divide };
  Kind kind = Kind::Add;

  static Signature signature() { return {2, 2, false}; }
  static Numbers numbers() { return {}; }
  static void check(Shapes /*inputs*/) {}

  static Shape shape(Shapes inputs) {
    const Shape& left = inputs[0];
    const Shape& right = inputs[1];
    const bool leftLeads = left.spatial == right.spatial ? left.channels >= right.channels : left.spatial;
    const Shape& other = leftLeads ? right : left;
    if (left.channels != right.channels && other.channels != 1) {
      throw UnsupportedModel("a layer combines maps with different numbers of channels");
    }
    return leftLeads ? left : right;
  }

  static bool fits(Shapes inputs) { return haveOneSize(inputs); }
  static Window window() { return kPointwise; }
  static double cost() { return 1; }

  bool operator==(const Binary&) const = default;
};

}  // namespace kakudai
