#pragma once

#include <cmath>
#include <numeric>

#include "graph/operators/operator.h"

namespace kakudai {

// Resizes by `factor` over `divisor`, with half-pixel centres and clamped borders. Bicubic has PyTorch's
// coefficient, -0.75, and no kind widens its filter to reduce.
struct Resize {
  enum class Kind : std::uint8_t { Nearest, Bilinear, Bicubic };
  // Files hold the ratio as a float, which is exact for powers of two.
  static constexpr int kLargestDivisor = 8;

  Kind kind = Kind::Nearest;
  int factor = 1;
  int divisor = 1;

  static Resize by(Kind kind, double ratio) {
    const int parts = kind == Kind::Nearest ? 1 : kLargestDivisor;
    const int count = checkedSize(ratio * parts, 1, bounds::factor * parts, "a layer's factor");
    return {kind, count / std::gcd(count, parts), parts / std::gcd(count, parts)};
  }

  static Signature signature() { return {}; }
  static Numbers numbers() { return {}; }
  void check(Shapes /*inputs*/) const { checkFactor(factor); }

  [[nodiscard]] Shape shape(Shapes inputs) const {
    return resized(inputs[0], inputs[0].channels, [&](std::int64_t side) { return side * factor / divisor; });
  }

  static bool fits(Shapes /*inputs*/) { return true; }

  [[nodiscard]] Window window() const {
    if (kind == Kind::Nearest) return {.spread = factor};
    const int radius = kind == Kind::Bicubic ? 2 : 1;
    if (divisor > 1)
      return {divisor + 2 * radius, divisor, radius, factor, 0, (radius + divisor - 1) * factor};
    // Centres lie half a pixel inside the border.
    return {2 * radius, 1, radius, factor, (factor + 1) / 2, ((2 * radius - 1) * factor + 1) / 2};
  }

  // Along one axis: [place among the window's `spread`][tap].
  [[nodiscard]] std::vector<float> weights() const {
    const Window own = window();
    std::vector<float> table;
    for (int place = 0; place < own.spread; ++place) {
      const double centre = (place - own.shift + 0.5) * divisor / factor - 0.5 + own.pad;
      for (int tap = 0; tap < own.taps; ++tap)
        table.push_back(static_cast<float>(weightAt(std::abs(centre - tap))));
    }
    return table;
  }

  static double cost() { return 1; }

  bool operator==(const Resize&) const = default;

 private:
  [[nodiscard]] double weightAt(double distance) const {
    if (kind != Kind::Bicubic) return kind == Kind::Nearest ? 1 : std::max(1 - distance, 0.0);
    if (distance < 1) return (1.25 * distance - 2.25) * distance * distance + 1;
    return distance < 2 ? -0.75 * (((distance - 5) * distance + 8) * distance - 4) : 0;
  }
};

}  // namespace kakudai
