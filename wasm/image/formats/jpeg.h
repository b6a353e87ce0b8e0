#pragma once

#include "image/formats/header.h"

namespace kakudai {

Header readJpeg(ByteView file);

// A copy without stray bytes between its segments, on which stb_image fails if a scan ends early; it would
// fill the rest in silently. Throws if scans or restart intervals are missing.
ByteBuffer guardedJpeg(ByteView file);

ByteBuffer attachToJpeg(ByteView file, const Metadata& metadata);

}  // namespace kakudai
