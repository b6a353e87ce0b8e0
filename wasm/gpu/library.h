#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "gpu/program.h"
#include "graph/float16.h"
#include "rounding.h"

namespace kakudai::gpu {

// What a device gets once for a network: the kernels to compile, and all weights, biases and slopes.
struct Library {
  std::vector<Kernel> kernels;
  std::vector<float> numbers;
  // The weights once more as float16, two in each word. They follow the numbers, where a device gets them at
  // all.
  std::vector<std::uint32_t> halves;
  bool keepsHalves = false;

  // Adds the kernel unless it is there already, and returns its index.
  int use(const Kernel& kernel) {
    if (std::ranges::find(kernels, kernel) == kernels.end()) kernels.push_back(kernel);
    return static_cast<int>(std::ranges::find(kernels, kernel) - kernels.begin());
  }

  // Returns their offset in vectors. They are padded with zeros, so that a 4×4 matrix may start there.
  int store(std::span<const float> values) {
    const auto offset = static_cast<int>(numbers.size());
    numbers.insert(numbers.end(), values.begin(), values.end());
    numbers.resize(roundUp(static_cast<int>(numbers.size()), kSliceChannels * kSliceChannels));
    return offset / kSliceChannels;
  }

  // Takes whole 4×4 matrices, and returns their offset among the halves, in vectors of four words.
  int storeHalves(std::span<const float> values) {
    // Both forms of more weights would not fit a binding of 128 MiB.
    constexpr std::size_t kMostWeights = 20'000'000;
    keepsHalves = keepsHalves && numbers.size() <= kMostWeights;
    const auto offset = static_cast<int>(halves.size());
    for (std::size_t index = 0; keepsHalves && index < values.size(); index += 2)
      halves.push_back(toFloat16(values[index]) | std::uint32_t{toFloat16(values[index + 1])} << 16U);
    return offset / kSliceChannels;
  }
};

}  // namespace kakudai::gpu
