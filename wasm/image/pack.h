#pragma once

#include <cstdint>

#include "image/pixels.h"
#include "image/samples.h"

namespace kakudai {

// Writes one row of `layout` from pixels, with 16-bit samples big-endian as PNG has them. With `grey`, any
// tint that the network has added is removed, even where the layout is RGB.
void packRow(const Pixel* pixels, const SampleLayout& layout, bool grey, std::uint8_t* out);

}  // namespace kakudai
