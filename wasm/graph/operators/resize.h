#pragma once

#include "graph/operators/operator.h"

namespace kakudai {

// Enlarges with half-pixel centres and clamped borders. Bicubic has PyTorch's coefficient, -0.75.
struct Resize {
  enum class Kind : std::uint8_t { Nearest, Bilinear, Bicubic };
  Kind kind = Kind::Nearest;
  int factor = 1;

  static Signature signature() { return {}; }
  static Numbers numbers() { return {}; }
  void check(Shapes /*inputs*/) const { checkFactor(factor); }

  [[nodiscard]] Shape shape(Shapes inputs) const {
    return resized(inputs[0], inputs[0].channels, [&](std::int64_t side) { return side * factor; });
  }

  static bool fits(Shapes /*inputs*/) { return true; }

  [[nodiscard]] Window window() const {
    if (kind == Kind::Nearest) return {.spread = factor};
    const int radius = kind == Kind::Bicubic ? 2 : 1;
    // Centres lie half a pixel inside the border.
    return {2 * radius, 1, radius, factor, (factor + 1) / 2, ((2 * radius - 1) * factor + 1) / 2};
  }

  // Of a tap at this distance from a pixel's centre, in input pixels.
  [[nodiscard]] double weightAt(double distance) const {
    if (kind != Kind::Bicubic) return kind == Kind::Nearest ? 1 : 1 - distance;
    if (distance < 1) return (1.25 * distance - 2.25) * distance * distance + 1;
    return -0.75 * (((distance - 5) * distance + 8) * distance - 4);
  }

  static double cost() { return 1; }

  bool operator==(const Resize&) const = default;
};

}  // namespace kakudai
