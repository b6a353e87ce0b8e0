#include "codecs/stb.h"

namespace kakudai {
namespace {

void skipPalette(ByteReader& reader, int flags) {
  if ((flags & 0x80) != 0) reader.skip(3 << ((flags & 7) + 1));
}

ByteBuffer joinBlocks(ByteReader& reader) {
  ByteBuffer joined;
  while (const int length = reader.u8()) append(joined, reader.take(length));
  return joined;
}

// Reads up to the next frame, and tells whether there is one.
bool findFrame(ByteReader& reader, Header& header) {
  while (reader.accept("!")) {
    const ByteBuffer extension = joinBlocks(reader.skip(1));
    ByteReader content(extension);
    if (content.accept("ICCRGBG1012")) append(header.metadata.profile, content.rest());
  }
  return reader.accept(",");
}

Header readGif(ByteView file) {
  ByteReader reader(file, Endian::Little);
  Header header;
  const int width = reader.skip(6).u16();
  header.setSize(width, reader.u16());
  const int flags = reader.u8();
  skipPalette(reader.skip(2), flags);
  if (!findFrame(reader, header)) throw truncatedPicture();
  skipPalette(reader, reader.skip(8).u8());
  joinBlocks(reader.skip(1));
  header.animated = findFrame(reader, header);
  return header;
}

// A copy whose background stays transparent in stb_image, as it does in browsers.
ByteBuffer plainGif(ByteView file) {
  constexpr int kBackgroundIndex = 11;
  ByteBuffer plain(file.begin(), file.end());
  plain.at(kBackgroundIndex) = 0;
  return plain;
}

bool isGif(ByteView file) { return hasAt(file, 0, "GIF8"); }

std::unique_ptr<FrameSource> decodeGif(ByteView file, const Header& /*header*/, Workers& /*workers*/) {
  return oneFrame(decodeWithStb(plainGif(file), 8));
}

}  // namespace

const Format kGif{"gif", isGif, readGif, decodeGif};

}  // namespace kakudai
