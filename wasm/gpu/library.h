#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "gpu/program.h"
#include "rounding.h"

namespace kakudai::gpu {

// What a device gets once for a network: the kernels to compile, and all weights, biases and slopes.
struct Library {
  std::vector<Kernel> kernels;
  std::vector<float> numbers;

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
};

}  // namespace kakudai::gpu
