#pragma once

#include <string>

#include "codecs/byte_io.h"

// Each gives UTF-8.
namespace kakudai {

// For text whose coding is not stated, or is often stated wrongly: UTF-8 where it is valid, and else Latin-1.
// It ends at the first zero.
std::string decodeText(ByteView bytes);

// Little-endian, as Windows writes it. It ends at the first zero.
std::string decodeUtf16(ByteView bytes);

}  // namespace kakudai
