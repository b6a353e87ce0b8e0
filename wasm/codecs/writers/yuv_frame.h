#pragma once

#include "codecs/format.h"

namespace kakudai {

// A sink whose bytes are one video frame: 4:2:0 planes of limited range, with odd sides made even by
// repeating the last row or column.
std::unique_ptr<FrameSink> openYuvFrame(const SinkSpec& spec, Workers& workers);

}  // namespace kakudai
