#pragma once

#include "codecs/header.h"

namespace kakudai {

// Takes the orientation from EXIF data, and the resolution if the header has none. Damage is ignored.
// EXIF has TIFF's form, so tiff.cpp reads it.
void readExif(ByteView exif, Header& header);

}  // namespace kakudai
