#pragma once

#include "codecs/format.h"

namespace kakudai {

// Which of its source's descriptive metadata a result keeps.
enum class Kept : std::uint8_t { Nothing, Description, DescriptionAndPlace };

// Reduces the EXIF, XMP and IPTC data and the texts to a list of allowed fields, in a form that the format
// holds. Any other field could be stale, identify the camera, or hold the location under a maker's own name.
// `dpi` is added unless it is 0. Returns false if the format cannot hold all that was to be kept.
bool keepAllowedMetadata(Metadata& metadata, Kept kept, double dpi, const WriteSupport& writing);

}  // namespace kakudai
