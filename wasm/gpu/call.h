#pragma once

#include <array>
#include <cstdint>

#include "size.h"

// The parameters of one dispatch. web/build/wgsl-types.ts writes the shaders' structs from this file. So each
// type has the alignment of its WGSL twin, which makes both languages lay the members out alike.
namespace kakudai::gpu {

// Maps are [image][slice][y][x], and a slice is a vector of this many channels.
constexpr int kSliceChannels = 4;

struct alignas(8) Point {
  std::int32_t x = 0;
  std::int32_t y = 0;
};

struct alignas(16) Strides {
  std::int32_t x = 0;
  std::int32_t y = 0;
  std::int32_t slice = 0;
  std::int32_t image = 0;
};

// A part of a map. In the arena it counts vectors. In the upload and the download it counts floats, and a
// slice is one channel.
struct alignas(16) View {
  Strides strides;
  alignas(8) Size size;
  Point origin;  // of the first window, which may lie in the padding
  std::int32_t offset = 0;
  std::int32_t channels = 0;
  std::int32_t channelScale = -1;  // the offset of a factor for each channel, if there is one
};

// One input of a Concat that a convolution reads in place. All have the size of the call's `first` view.
struct alignas(16) Part {
  std::int32_t offset = 0;
  std::int32_t rowStride = 0;
  std::int32_t sliceStride = 0;
  std::int32_t slices = 0;
};

constexpr int kMostParts = 8;

// What a convolution does to its sums after the bias. It is that kernel's `mode`.
enum class Ending : std::uint8_t { Plain, Gelu, Leaky, ResidualThenLeaky, LeakyThenResidual };

// WebGPU binds uniforms at multiples of 256.
constexpr int kCallBytes = 512;

struct alignas(kCallBytes) Call {
  View result;
  View first;
  View second;
  View cells;              // in the scratch, for Winograd's transforms
  alignas(8) Size extent;  // of the grid of places that the threads cover
  Point shift;             // of the result's first pixel, within the `spread` that are made together
  // For attention and pooling, whose shaders say what they mean.
  Point sides;
  Point gridShift;
  std::int32_t overlap = 0;
  std::int32_t slices = 0;
  std::int32_t taps = 1;
  std::int32_t stride = 1;
  std::int32_t spread = 1;
  // Offsets among the network's numbers, in vectors.
  std::int32_t weights = 0;
  std::int32_t halfWeights = 0;  // the same as float16
  std::int32_t bias = 0;
  std::int32_t slopes = 0;
  // Each kernel's shader says what these three mean to it.
  std::int32_t mode = 0;
  float low = 0;
  float high = 0;
  float largestValue = 0;  // storing a larger one is an overflow
  std::int32_t partCount = 0;
  std::array<Part, kMostParts> parts;
};

static_assert(sizeof(Call) == kCallBytes);

}  // namespace kakudai::gpu
