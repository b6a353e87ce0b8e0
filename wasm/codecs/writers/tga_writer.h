#pragma once

#include "codecs/format.h"

namespace kakudai {

// Uncompressed, and from the top down so that it streams.
std::unique_ptr<FrameSink> openTgaWriter(const SinkSpec& spec, Workers& workers);

}  // namespace kakudai
