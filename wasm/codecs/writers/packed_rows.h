#pragma once

#include "codecs/format.h"

namespace kakudai {

// A sink whose bytes are the spec's samples, with 16 bits big-endian. What is flattened is laid on white.
std::unique_ptr<FrameSink> openPackedRows(const SinkSpec& spec, Workers& workers);

}  // namespace kakudai
