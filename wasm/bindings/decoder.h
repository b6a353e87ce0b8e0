#pragma once

#include "codecs/format.h"

namespace kakudai::bindings {

// How this module reads a file. The core and each codec's module define it.
const ReadSupport& readingFor(ByteView file);

}  // namespace kakudai::bindings
