#pragma once

#include "codecs/header.h"

namespace kakudai {

// A copy without stray bytes between its segments, on which stb_image fails if a scan ends early; it would
// fill the rest in silently. Throws if scans or restart intervals are missing.
ByteBuffer guardedJpeg(ByteView file);

}  // namespace kakudai
