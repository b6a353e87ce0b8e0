#pragma once

#include "codecs/format.h"

namespace kakudai {

std::unique_ptr<FrameSink> openJpegWriter(const SinkSpec& spec, Workers& workers);

}  // namespace kakudai
