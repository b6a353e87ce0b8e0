#include "image/colour/on_demand/usual_press.h"

#include <array>

#include "image/pixels.h"

namespace kakudai {
namespace {

// A cellular Neugebauer model of one sRGB channel, in place of a profile of a megabyte. Each ink covers
// ink + dotGain · ink · (1 − ink) of the paper, and the channel is interpolated between its levels at none,
// half and full cover of each ink, with cyan varying fastest. Levels below 0 lie outside sRGB.
struct ChannelModel {
  std::array<float, 4> dotGains;
  std::array<std::int16_t, 81> levels;
};

// Fitted by least squares to what libvips makes of 9 steps of each ink with its built-in profile, which is
// Graeme Gill's public-domain "Chemical proof". Bare paper and black ink alone were weighted most.
constexpr ChannelModel kUsualPress[] = {
    {{-0.26F, 0.41F, 0.33F, -0.2F},
     {255, 66,  -172, 233,  115, -49, 223, 125, 33,  243, 92,  -143, 236,  116, -32, 221, 125,
      34,  249, 103,  -103, 238, 121, -17, 221, 122, 35,  119, 68,   -127, 130, 72,  -27, 125,
      79,  10,  135,  63,   -80, 129, 75,  -20, 126, 78,  7,   132,  70,   -39, 128, 77,  -18,
      124, 77,  12,   23,   -3,  0,   22,  1,   -27, 21,  1,   -11,  15,   0,   -25, 19,  4,
      -12, 12,  3,    -3,   22,  2,   -39, 20,  2,   -9,  21,  1,    -1}},
    {{0.21F, -0.3F, 0.31F, -0.21F},
     {255, 186, 150, 118, 112, 88, 8,   17,  11,  228, 186, 144, 122, 106, 87, 13,  28,  13, 225, 179, 138,
      117, 102, 81,  10,  27,  21, 118, 114, 87,  82,  72,  51,  6,   4,   0,  128, 107, 85, 77,  72,  50,
      9,   4,   -1,  121, 105, 82, 72,  67,  46,  10,  6,   0,   13,  9,   6,  3,   2,   -5, -18, -9,  -27,
      11,  8,   6,   2,   4,   -2, -16, -7,  -17, 12,  9,   4,   2,   1,   -2, -12, -17, -11}},
    {{0.24F, 0.22F, -0.24F, -0.16F},
     {255, 229, 221, 179, 180, 171, 128, 124, 119, 118, 132, 128, 113, 108, 109, 81, 83, 80, -18, 28, 55,
      11,  38,  48,  26,  36,  41,  121, 130, 123, 113, 107, 103, 81,  80,  77,  90, 81, 81, 70,  71, 70,
      54,  52,  49,  7,   24,  35,  15,  24,  32,  21,  24,  27,  27,  25,  27,  22, 21, 20, 17,  12, 12,
      9,   16,  18,  12,  18,  13,  7,   13,  19,  8,   14,  10,  11,  11,  13,  17, 11, 21}},
};

float levelOf(const ChannelModel& model, const std::uint16_t* inks) {
  constexpr std::array kStrides{1, 3, 9, 27};
  std::array<float, 4> fractions{};
  int cell = 0;
  for (int ink = 0; ink < 4; ++ink) {
    const float amount = static_cast<float>(inks[ink]) / kFull;
    const float halves = 2 * amount * (1 + model.dotGains[ink] * (1 - amount));
    fractions[ink] = halves < 1 ? halves : halves - 1;
    cell += halves < 1 ? 0 : kStrides[ink];
  }
  std::array<float, 16> corners{};
  for (int corner = 0; corner < 16; ++corner) {
    int index = cell;
    for (int ink = 0; ink < 4; ++ink) index += (corner >> ink & 1) * kStrides[ink];
    corners[corner] = model.levels[index];
  }
  for (int ink = 3; ink >= 0; --ink) {
    for (int corner = 0; corner < 1 << ink; ++corner)
      corners[corner] += fractions[ink] * (corners[corner + (1 << ink)] - corners[corner]);
  }
  return corners[0];
}

}  // namespace

void printOnUsualPress(std::span<const std::uint16_t> inks, std::span<std::uint16_t> rgb) {
  for (std::size_t pixel = 0; pixel < rgb.size() / 3; ++pixel) {
    for (int channel = 0; channel < 3; ++channel)
      rgb[3 * pixel + channel] = toSample(257 * levelOf(kUsualPress[channel], &inks[4 * pixel]));
  }
}

}  // namespace kakudai
