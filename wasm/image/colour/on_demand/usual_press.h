#pragma once

#include <cstdint>
#include <span>

namespace kakudai {

// What CMYK with no profile looks like in sRGB when it is printed on coated paper. Both are 16-bit pixels.
void printOnUsualPress(std::span<const std::uint16_t> inks, std::span<std::uint16_t> rgb);

}  // namespace kakudai
