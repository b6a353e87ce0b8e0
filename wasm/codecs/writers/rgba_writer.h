#pragma once

#include "codecs/format.h"

namespace kakudai {

// A sink of 8-bit RGBA, for a codec that is loaded on demand. What is flattened is laid on white.
std::unique_ptr<FrameSink> openRgbaWriter(const SinkSpec& spec, Workers& workers);

}  // namespace kakudai
