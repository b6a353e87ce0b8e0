#pragma once

#include <string_view>

#include "codecs/format.h"

namespace kakudai {

extern const Format kPng, kJpeg, kBmp, kTga;

// Tells the format by content. The error for a known kind that is not read names it.
const Format& recogniseFormat(ByteView file);

// The name must be that of a format that is written, or "rgba" for bare pixels.
const WriteSupport& writingOf(std::string_view name);

}  // namespace kakudai
