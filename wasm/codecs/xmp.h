#pragma once

#include "codecs/exif.h"

namespace kakudai {

// A new packet with the properties that tell of the maker, the rights, the date and perhaps the place. Any
// other could be stale, or hold the place under a maker's own name.
ByteBuffer keptXmp(ByteView packet, Kept kept);

}  // namespace kakudai
