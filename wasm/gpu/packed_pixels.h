#pragma once

#include <cstdint>

// How a result that ends in 8 bits is read back: three channels of 10 bits in one word, in place of three
// floats.
namespace kakudai::gpu {

constexpr int kPackedBits = 10;
// Three steps to a level of 8 bits. With an odd number, rounding twice gives the same level as rounding once.
constexpr float kPackedSteps = 3 * 255;
// The code of 0. Values beyond black and white are kept up to a sixth, as grey and alpha are means of the
// channels.
constexpr float kPackedZero = 129;

inline float unpackChannel(std::uint32_t word, int channel) {
  const auto code = static_cast<std::int32_t>((word >> (kPackedBits * channel)) % (1U << kPackedBits));
  return (static_cast<float>(code) - kPackedZero) * (1 / kPackedSteps);
}

}  // namespace kakudai::gpu
