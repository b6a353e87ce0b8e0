#include "codecs/formats.h"
#include "codecs/stb.h"

namespace kakudai {
namespace {

constexpr std::size_t kTgaHeaderBytes = 18;

struct TgaHeader {
  explicit TgaHeader(ByteReader reader)
      : nameBytes(reader.u8()),
        paletteKind(reader.u8()),
        kind(reader.u8()),
        firstEntry(reader.u16()),
        entries(reader.u16()),
        entryBits(reader.u8()),
        size{reader.skip(4).u16(), reader.u16()},
        bits(reader.u8()),
        flags(reader.u8()) {}

  [[nodiscard]] bool hasRuns() const { return (kind & 8) != 0; }

  int nameBytes, paletteKind, kind, firstEntry, entries, entryBits;
  Size size;
  int bits, flags;
};

TgaHeader tgaHeaderOf(ByteView file) { return TgaHeader(ByteReader(file, Endian::Little)); }

bool isColourDepth(int bits) { return bits == 15 || bits == 16 || bits == 24 || bits == 32; }

// It has no signature, so every field must make sense.
bool isTga(ByteView file) {
  enum Kind : std::uint8_t { kIndexed = 1, kColour, kGrey };
  if (file.size() < kTgaHeaderBytes) return false;
  const TgaHeader tga = tgaHeaderOf(file);
  const int kind = tga.kind & ~8;
  if (tga.size.width == 0 || tga.size.height == 0 || tga.flags >= 0x40 || tga.firstEntry != 0) return false;
  if (kind == kIndexed)
    return tga.paletteKind == 1 && tga.entries > 0 && isColourDepth(tga.entryBits) && tga.bits == 8;
  if (tga.paletteKind != 0 || tga.entries != 0) return false;
  return kind == kColour ? isColourDepth(tga.bits) : kind == kGrey && (tga.bits == 8 || tga.bits == 16);
}

Header readTga(ByteView file) {
  constexpr int kRightToLeft = 0x10;
  const TgaHeader tga = tgaHeaderOf(file);
  Header header{.orientation = {.mirrorsX = (tga.flags & kRightToLeft) != 0}};
  header.setSize(tga.size.width, tga.size.height);
  return header;
}

// stb_image would fill in what is missing.
void checkTgaLength(ByteView file) {
  const TgaHeader tga = tgaHeaderOf(file);
  const int pixelBytes = (tga.bits + 7) / 8;
  ByteReader reader(file);
  reader.skip(kTgaHeaderBytes + tga.nameBytes + tga.entries * ((tga.entryBits + 7) / 8));
  std::int64_t left = std::int64_t{tga.size.width} * tga.size.height;
  if (!tga.hasRuns()) reader.skip(left * pixelBytes);
  while (tga.hasRuns() && left > 0) {
    const int packet = reader.u8();
    const int count = (packet & 0x7f) + 1;
    reader.skip((packet < 0x80 ? count : 1) * pixelBytes);
    left -= count;
  }
  if (left < 0) throw lostPixels("a run leaves the picture");
}

std::unique_ptr<FrameSource> decodeTga(ByteView file, const Header& /*header*/, Workers& /*workers*/) {
  checkTgaLength(file);
  Samples samples = decodeWithStb(file, 8);
  // Writers that have no alpha may leave it at zero.
  const std::size_t step = samples.layout.channels;
  bool isBlank = samples.layout.hasAlpha();
  for (std::size_t at = step - 1; isBlank && at < samples.bytes.size(); at += step)
    isBlank = samples.bytes[at] == 0;
  for (std::size_t at = step - 1; isBlank && at < samples.bytes.size(); at += step)
    samples.bytes[at] = UINT8_MAX;
  return oneFrame(std::move(samples));
}

constexpr Reading kTgaReading{readTga, decodeTga};

}  // namespace

const Format kTga{"tga", isTga, &kTgaReading};

}  // namespace kakudai
