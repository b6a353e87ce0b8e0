#pragma once

#include <cstring>
#include <string_view>
#include <vector>

namespace kakudai {

// Reads little-endian numbers that need not be aligned, and converts each.
template <class Stored, class Convert>
auto unpack(std::string_view bytes, Convert convert) {
  std::vector<decltype(convert(Stored{}))> values(bytes.size() / sizeof(Stored));
  for (size_t index = 0; index < values.size(); ++index) {
    Stored stored;
    std::memcpy(&stored, bytes.data() + index * sizeof(Stored), sizeof(Stored));
    values[index] = convert(stored);
  }
  return values;
}

template <class Stored>
std::vector<Stored> unpack(std::string_view bytes) {
  return unpack<Stored>(bytes, [](Stored value) { return value; });
}

}  // namespace kakudai
