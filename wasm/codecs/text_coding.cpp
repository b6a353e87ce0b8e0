#include "codecs/text_coding.h"

#include <bit>

namespace kakudai {
namespace {

void appendUtf8(std::string& text, std::uint32_t code) {
  const int following = (code >= 0x80 ? 1 : 0) + (code >= 0x800 ? 1 : 0) + (code >= 0x10000 ? 1 : 0);
  const std::uint32_t lead = following == 0 ? 0 : 0xff80 >> following;
  text += static_cast<char>(lead | code >> 6 * following);
  for (int index = following - 1; index >= 0; --index)
    text += static_cast<char>(0x80 | (code >> 6 * index & 0x3f));
}

bool isUtf8(ByteView bytes) {
  int expected = 0;
  for (const std::uint8_t byte : bytes) {
    const int ones = std::countl_one(byte);
    if ((ones == 1) != (expected > 0) || ones > 4) return false;
    expected = ones == 1 ? expected - 1 : std::max(ones - 1, 0);
  }
  return expected == 0;
}

}  // namespace

std::string decodeText(ByteView bytes) {
  bytes = {bytes.begin(), std::ranges::find(bytes, 0)};
  if (isUtf8(bytes)) return std::string(asText(bytes));
  std::string text;
  for (const std::uint8_t byte : bytes) appendUtf8(text, byte);
  return text;
}

std::string decodeUtf16(ByteView bytes) {
  std::string text;
  for (ByteReader reader(bytes, Endian::Little); reader.rest().size() >= 2;) {
    std::uint32_t code = reader.u16();
    if (code == 0) break;
    const bool startsPair = code >> 10 == 0x36 && reader.rest().size() >= 2;
    if (startsPair) code = 0x10000 + ((code & 0x3ff) << 10 | (reader.u16() & 0x3ff));
    appendUtf8(text, code);
  }
  return text;
}

}  // namespace kakudai
