#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "error.h"
#include "image/bytes.h"

namespace kakudai {

enum class Endian : std::uint8_t { Big, Little };

inline Error damagedPicture(const std::string& cause) {
  return {"bad-picture", "The picture is damaged: " + cause + ". Copy or save it again."};
}

inline Error truncatedPicture() { return damagedPicture("the file is cut short"); }

inline Error unsupportedPicture(const std::string& kind) {
  return {"unsupported-format", "picture-not-read",
          kind + " is not supported. Save the picture as PNG or JPEG first."};
}

inline Error lostPixels(const std::string& reason) {
  return damagedPicture("its pixel data is cut short or corrupt (" + reason + ")");
}

inline bool hasAt(ByteView file, std::size_t offset, std::string_view signature) {
  return file.size() >= offset && asText(file).substr(offset).starts_with(signature);
}

// An interrupted download leaves zeros, which many decoders would take for pixels. One zero may be data.
inline ByteView withoutZeroTail(ByteView file) {
  return file.first(std::min(asText(file).find_last_not_of('\0') + 2, file.size()));
}

// Reads a picture file front to back, and throws rather than pass its end.
class ByteReader {
 public:
  explicit ByteReader(ByteView bytes, Endian endian = Endian::Big) : rest_(bytes), endian_(endian) {}

  [[nodiscard]] ByteView rest() const { return rest_; }
  [[nodiscard]] bool done() const { return rest_.empty(); }

  ByteView take(std::uint64_t count) {
    if (count > rest_.size()) throw truncatedPicture();
    const ByteView taken = rest_.first(count);
    rest_ = rest_.subspan(count);
    return taken;
  }

  ByteReader& skip(std::uint64_t count) {
    take(count);
    return *this;
  }

  // Skips `text` if it comes next.
  bool accept(std::string_view text) {
    if (!asText(rest_).starts_with(text)) return false;
    skip(text.size());
    return true;
  }

  std::uint64_t number(std::size_t length) {
    const ByteView bytes = take(length);
    std::uint64_t value = 0;
    for (std::size_t index = 0; index < length; ++index) {
      value = value << 8 | bytes[endian_ == Endian::Big ? index : length - 1 - index];
    }
    return value;
  }

  std::uint8_t u8() { return number(1); }
  std::uint16_t u16() { return number(2); }
  std::uint32_t u32() { return number(4); }
  std::string_view tag() { return asText(take(4)); }

 private:
  ByteView rest_;
  Endian endian_;
};

inline void append(ByteBuffer& buffer, ByteView bytes) {
  buffer.insert(buffer.end(), bytes.begin(), bytes.end());
}

inline void append(ByteBuffer& buffer, std::string_view text) {
  buffer.insert(buffer.end(), text.begin(), text.end());
}

inline void appendNumber(ByteBuffer& buffer, std::uint64_t value, int length, Endian endian = Endian::Big) {
  for (int index = 0; index < length; ++index) {
    buffer.push_back(value >> 8 * (endian == Endian::Big ? length - 1 - index : index));
  }
}

}  // namespace kakudai
