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
    const int radius = kind == Kind::Bicubic ? 2 : static_cast<int>(kind == Kind::Bilinear);
    // Centres lie half a pixel inside the border.
    const int halfPixels = std::max(2 * radius - 1, 0);
    return {2 * radius + 1, 1, radius, factor, 0, halfPixels * factor / 2};
  }

  static double cost() { return 1; }

  bool operator==(const Resize&) const = default;
};

}  // namespace kakudai
