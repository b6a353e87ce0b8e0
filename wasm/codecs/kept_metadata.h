#pragma once

#include "codecs/format.h"

namespace kakudai {

// What a result keeps of the words and numbers that describe its source.
enum class Kept : std::uint8_t { Nothing, Description, DescriptionAndPlace };

// Leaves of the EXIF, XMP and IPTC data and the texts only what is on a list of allowed things, in a form
// that the format holds. Any other could be stale, tell one camera from all others, or hold the place under a
// maker's own name. `dpi` is added unless it is 0. Returns false if the format cannot hold all that was to be
// kept.
bool keepAllowedMetadata(Metadata& metadata, Kept kept, double dpi, const Writing& writing);

}  // namespace kakudai
