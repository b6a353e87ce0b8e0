#include "codecs/iptc.h"

#include "codecs/text_coding.h"

namespace kakudai {
namespace {

// A resource has a signature, a number, a name, and its length and data. Name and data are padded to even.
ByteView findIptcResource(ByteView resources) {
  constexpr int kIptcResource = 0x0404;
  try {
    for (ByteReader reader(resources); reader.accept("8BIM");) {
      const int number = reader.u16();
      reader.skip(reader.u8() | 1);
      const ByteView data = reader.take(reader.u32());
      if (number == kIptcResource) return data;
      reader.skip(data.size() % 2);
    }
  } catch (const Error&) {
    return {};
  }
  return {};
}

}  // namespace

std::map<int, std::vector<std::string>> readIptc(ByteView data) {
  constexpr int kApplicationRecord = 2;
  std::map<int, std::vector<std::string>> texts;
  ByteReader reader(hasAt(data, 0, "8BIM") ? findIptcResource(data) : data);
  while (reader.rest().size() >= 5 && reader.accept("\x1c")) {
    const int record = reader.u8();
    const int number = reader.u8();
    const std::size_t length = reader.u16();
    if (length > reader.rest().size()) break;
    const ByteView text = reader.take(length);
    if (record == kApplicationRecord) texts[number].push_back(decodeText(text));
  }
  return texts;
}

}  // namespace kakudai
