#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>

#include "image/metadata.h"

namespace kakudai {

// x and y of white, red, green and blue.
using Chromaticities = std::array<double, 8>;
constexpr Chromaticities kSrgbChromaticities{0.3127, 0.329, 0.64, 0.33, 0.3, 0.6, 0.15, 0.06};

// A big-endian number of four bytes.
inline double chunkNumber(ByteView chunk, std::size_t offset) {
  double number = 0;
  for (const std::uint8_t byte : chunk.subspan(offset, 4)) number = 256 * number + byte;
  return number;
}

// What PNG's gAMA and cHRM say, where that is not sRGB.
struct PngColour {
  // The exponent from a sample to linear light.
  std::optional<double> gamma;
  std::optional<Chromaticities> chromaticities;

  explicit PngColour(const Metadata& metadata) {
    constexpr double kUnit = 100'000;
    // Writers round sRGB's numbers differently.
    const auto isNear = [](double a, double b) { return std::abs(a - b) < 0.005; };
    if (!metadata.colourChunk("sRGB").empty()) return;
    if (const ByteView chunk = metadata.colourChunk("cHRM"); chunk.size() == 32) {
      Chromaticities read{};
      for (std::size_t at = 0; at < read.size(); ++at) read[at] = chunkNumber(chunk, 4 * at) / kUnit;
      if (!std::ranges::equal(read, kSrgbChromaticities, isNear)) chromaticities = read;
    }
    if (const ByteView chunk = metadata.colourChunk("gAMA"); chunk.size() == 4) {
      const double inverse = chunkNumber(chunk, 0) / kUnit;
      // 2.2 stands for sRGB's curve only beside sRGB's primaries.
      const bool meansSrgb = !chromaticities && isNear(inverse, 1 / 2.2);
      if (inverse > 0.01 && inverse < 100 && !meansSrgb) gamma = 1 / inverse;
    }
  }

  [[nodiscard]] bool isSrgb() const { return !gamma && !chromaticities; }
};

}  // namespace kakudai
