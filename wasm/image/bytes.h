#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

namespace kakudai {

using ByteView = std::span<const std::uint8_t>;
using ByteBuffer = std::vector<std::uint8_t>;

inline std::string_view asText(ByteView bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

}  // namespace kakudai
