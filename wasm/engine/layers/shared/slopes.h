#pragma once

#include <vector>

#include "graph/operators/activation.h"
#include "kernels/simd.h"
#include "rounding.h"

namespace kakudai {

// A leaky activation's slopes as the kernels take them: one for each channel, less one.
inline std::vector<float> packSlopes(const Activation& leaky, int channels) {
  std::vector<float> packed(roundUp(channels, kLanes));
  for (int channel = 0; channel < channels; ++channel) {
    packed[channel] = leaky.slopes[leaky.slopes.size() == 1 ? 0 : channel] - 1;
  }
  return packed;
}

}  // namespace kakudai
