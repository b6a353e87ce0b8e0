#pragma once

#include <cstdint>
#include <cstring>

#include "image/pixels.h"

// Pixels in vectors, for the loops that every pixel of a result passes through. Compilers vectorise a loop
// over the members of a Pixel badly.
namespace kakudai {

using FourFloats = float __attribute__((vector_size(16)));
using FourWords = std::uint32_t __attribute__((vector_size(16)));
using EightSamples = std::uint16_t __attribute__((vector_size(16)));

inline FourFloats loadFour(const float* from) {
  FourFloats values;
  std::memcpy(&values, from, sizeof values);
  return values;
}

inline void storeFour(FourFloats values, float* to) { std::memcpy(to, &values, sizeof values); }

// Red, green, blue and alpha.
inline FourFloats floatsOf(const Pixel& pixel) {
  using FourSamples = std::uint16_t __attribute__((vector_size(8)));
  using FourIntegers = std::int32_t __attribute__((vector_size(16)));
  return __builtin_convertvector(__builtin_convertvector(std::bit_cast<FourSamples>(pixel), FourIntegers),
                                 FourFloats);
}

// As `toSample`. The samples are the low halves of the words.
inline FourWords toSamples(FourFloats values) {
  const FourFloats full = FourFloats{} + float{kFull};
  const FourFloats raised = FourFloats{} < values ? values : FourFloats{};
  return std::bit_cast<FourWords>((full < raised ? full : raised) + float{1 << 23});
}

inline Pixel toPixel(FourFloats values) {
  const auto samples = std::bit_cast<EightSamples>(toSamples(values));
  const EightSamples joined = __builtin_shufflevector(samples, samples, 0, 2, 4, 6, 0, 2, 4, 6);
  using TwoPixels = std::uint64_t __attribute__((vector_size(16)));
  return std::bit_cast<Pixel>(std::bit_cast<TwoPixels>(joined)[0]);
}

// Stores four opaque pixels, from what `toSamples` gave for each channel.
inline void storeOpaque(FourWords red, FourWords green, FourWords blue, Pixel* out) {
  const FourWords redGreen = (red & kFull) | green << 16;
  const FourWords blueAlpha = blue | std::uint32_t{kFull} << 16;
  const FourWords pixels[] = {__builtin_shufflevector(redGreen, blueAlpha, 0, 4, 1, 5),
                              __builtin_shufflevector(redGreen, blueAlpha, 2, 6, 3, 7)};
  std::memcpy(static_cast<void*>(out), &pixels[0], sizeof(FourWords));
  std::memcpy(static_cast<void*>(out + 2), &pixels[1], sizeof(FourWords));
}

}  // namespace kakudai
