#pragma once

#include <array>
#include <cmath>

#include "upscale/pass_input.h"

// Catmull-Rom enlargement of a patch, for what no network enlarges.
namespace kakudai {

constexpr int kBicubicRadius = 2;

struct CubicTaps {
  int first;
  std::array<float, 4> weights;
};

inline CubicTaps cubicTaps(int position, int scale) {
  const float centre = (static_cast<float>(position) + 0.5F) / static_cast<float>(scale) - 0.5F;
  const float t = centre - std::floor(centre);
  const float s = 1 - t;
  return {
      static_cast<int>(std::floor(centre)) - 1,
      {-0.5F * t * s * s, 1 + t * t * (1.5F * t - 2.5F), 1 + s * s * (1.5F * s - 2.5F), -0.5F * s * t * t}};
}

inline float interpolate(const Patch& patch, const CubicTaps& down, const CubicTaps& across,
                         std::uint16_t Pixel::* member) {
  float sum = 0;
  for (int dy = 0; dy < 4; ++dy) {
    const Pixel* const row = patch.row(down.first + dy) + across.first;
    for (int dx = 0; dx < 4; ++dx)
      sum += down.weights[dy] * across.weights[dx] * static_cast<float>(row[dx].*member);
  }
  return sum / kFull;
}

}  // namespace kakudai
