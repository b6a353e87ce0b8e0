#include "upscale/finite.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>

namespace kakudai {

// Without their signs, infinity and the NaNs are the largest bit patterns. An integer maximum vectorises; a
// loop that stops at the first fault does not.
bool areFinite(std::span<const float> values) {
  std::uint32_t largest = 0;
#pragma clang loop interleave_count(4)
  for (const float value : values)
    largest = std::max(largest, std::bit_cast<std::uint32_t>(value) & 0x7FFFFFFFU);
  return std::isfinite(std::bit_cast<float>(largest));
}

}  // namespace kakudai
