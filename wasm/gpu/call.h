#pragma once

#include <array>
#include <cstdint>

#include "size.h"

// What a shader is told. These are laid out as their namesakes in backends/webgpu/shaders/maps.wgsl.
namespace kakudai::gpu {

// Maps are [image][slice][y][x], and a slice is a vector of this many channels.
constexpr int kSliceChannels = 4;

struct Point {
  std::int32_t x = 0;
  std::int32_t y = 0;
};

struct Strides {
  std::int32_t x = 0;
  std::int32_t y = 0;
  std::int32_t slice = 0;
  std::int32_t image = 0;
};

// A part of a map, in vectors. In an upload or a download it counts floats, and a slice is one channel.
struct alignas(16) View {
  Strides strides;
  Size size;
  Point origin;  // of the first window, which may lie in the padding
  std::int32_t offset = 0;
  std::int32_t channels = 0;
  std::int32_t gain = -1;  // the offset of a factor for each channel, if there is one
};

// One of the maps whose channels a convolution reads in turn. Its first view has the size of them all.
struct alignas(16) Part {
  std::int32_t offset = 0;
  std::int32_t rowStride = 0;
  std::int32_t sliceStride = 0;
  std::int32_t slices = 0;
};

constexpr int kMostParts = 8;

// WebGPU binds uniforms at multiples of 256.
constexpr int kCallBytes = 512;

struct alignas(kCallBytes) Call {
  View result;
  View first;
  View second;
  Size extent;  // of the grid that threads are dealt from
  Point shift;  // of the result's first pixel, within the `spread` that are made together
  std::int32_t slices = 0;
  std::int32_t taps = 1;
  std::int32_t stride = 1;
  std::int32_t spread = 1;
  // Offsets among the network's numbers, in vectors.
  std::int32_t weights = 0;
  std::int32_t bias = 0;
  std::int32_t slopes = 0;
  std::int32_t mode = 0;  // each kernel has its own
  float low = 0;
  float high = 0;
  std::int32_t partCount = 0;
  std::array<Part, kMostParts> parts;
};

static_assert(sizeof(View) == 48 && sizeof(Call) == kCallBytes);

}  // namespace kakudai::gpu
