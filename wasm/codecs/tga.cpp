#include "codecs/bit_fields.h"
#include "codecs/formats.h"
#include "codecs/writers/tga_writer.h"
#include "image/conversions.h"

namespace kakudai {
namespace {

constexpr std::size_t kTgaHeaderBytes = 18;

enum TgaKind : std::uint8_t { kTgaIndexed = 1, kTgaColour, kTgaGrey };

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
  [[nodiscard]] bool is(TgaKind wanted) const { return (kind & ~8) == wanted; }
  [[nodiscard]] int colourBits() const { return is(kTgaIndexed) ? entryBits : bits; }

  int nameBytes, paletteKind, kind, firstEntry, entries, entryBits;
  Size size;
  int bits, flags;
};

TgaHeader tgaHeaderOf(ByteView file) { return TgaHeader(ByteReader(file, Endian::Little)); }

bool isColourDepth(int bits) { return bits == 15 || bits == 16 || bits == 24 || bits == 32; }

// It has no signature, so every field must make sense.
bool isTga(ByteView file) {
  if (file.size() < kTgaHeaderBytes) return false;
  const TgaHeader tga = tgaHeaderOf(file);
  if (tga.size.width == 0 || tga.size.height == 0 || tga.flags >= 0x40) return false;
  const bool hasPalette = tga.paletteKind == 1 && tga.entries > 0 && isColourDepth(tga.entryBits);
  if (!hasPalette && (tga.paletteKind != 0 || tga.entries != 0 || tga.firstEntry != 0)) return false;
  if (tga.is(kTgaIndexed)) return hasPalette && tga.bits == 8;
  if (tga.is(kTgaColour)) return isColourDepth(tga.bits);
  return tga.is(kTgaGrey) && (tga.bits == 8 || tga.bits == 16 || (tga.bits == 1 && !tga.hasRuns()));
}

Header readTga(ByteView file) {
  constexpr int kRightToLeft = 0x10;
  const TgaHeader tga = tgaHeaderOf(file);
  Header header{.orientation = {.mirrorsX = (tga.flags & kRightToLeft) != 0}};
  header.setSize(tga.size.width, tga.size.height);
  if (tga.is(kTgaIndexed) && tga.entryBits >= 24 && tga.firstEntry == 0) {
    const ByteView entries = ByteReader(file).skip(kTgaHeaderBytes + tga.nameBytes).rest();
    header.metadata.palette =
        paletteOfBlueFirst(entries, tga.entries, tga.entryBits / 8, tga.entryBits == 32);
  }
  return header;
}

BitFields fieldsOf(const TgaHeader& tga) {
  if (tga.is(kTgaGrey)) return tga.bits == 16 ? BitFields{0xff, 0xff00} : BitFields{(1U << tga.bits) - 1};
  if (tga.colourBits() == 15) return {0x7c00, 0x3e0, 0x1f};
  if (tga.colourBits() == 16) return {0x7c00, 0x3e0, 0x1f, 0x8000};
  if (tga.colourBits() == 24) return {0xff0000, 0xff00, 0xff};
  return {0xff0000, 0xff00, 0xff, 0xff000000};
}

// Gives the stored numbers, pixel after pixel.
class TgaPixels {
 public:
  TgaPixels(const TgaHeader& tga, ByteReader reader) : tga_(tga), reader_(reader) {}

  std::uint32_t next(int x) {
    if (tga_.bits == 1) {
      if (x % 8 == 0) value_ = reader_.u8();
      return value_ >> (7 - x % 8) & 1;
    }
    const bool startsPacket = tga_.hasRuns() && leftInPacket_ == 0;
    if (startsPacket) {
      const int packet = reader_.u8();
      leftInPacket_ = (packet & 0x7f) + 1;
      repeats_ = packet >= 0x80;
    }
    if (startsPacket || !repeats_) value_ = reader_.number((tga_.bits + 7) / 8);
    if (tga_.hasRuns()) --leftInPacket_;
    return value_;
  }

  [[nodiscard]] bool isInPacket() const { return leftInPacket_ > 0; }

 private:
  TgaHeader tga_;
  ByteReader reader_;
  std::uint32_t value_ = 0;
  int leftInPacket_ = 0;
  bool repeats_ = false;
};

// The extension area of version 2 may say that what looks like alpha is none.
bool deniesAlpha(ByteView file) {
  constexpr std::size_t kFooterBytes = 26;
  constexpr std::uint64_t kAlphaKindOffset = 494;
  if (file.size() < kFooterBytes || !hasAt(file.last(kFooterBytes), 8, "TRUEVISION-XFILE.")) return false;
  const std::uint64_t area = ByteReader(file.last(kFooterBytes), Endian::Little).u32();
  return area != 0 && area + kAlphaKindOffset < file.size() && file[area + kAlphaKindOffset] == 0;
}

std::unique_ptr<FrameSource> decodeTga(ByteView file, const Header& /*header*/, Workers& /*workers*/) {
  constexpr int kTopDown = 0x20;
  const TgaHeader tga = tgaHeaderOf(file);
  ByteReader reader = ByteReader(file, Endian::Little).skip(kTgaHeaderBytes + tga.nameBytes);
  // An index outside the palette is black.
  std::vector<std::uint32_t> palette(std::max(tga.firstEntry + tga.entries, 256));
  for (int entry = 0; entry < tga.entries; ++entry)
    palette[tga.firstEntry + entry] = reader.number((tga.entryBits + 7) / 8);
  // The top bit of a 16-bit colour is set where it is clear, as Pillow has it.
  const std::uint32_t inverted = !tga.is(kTgaGrey) && tga.colourBits() == 16 ? 0x8000 : 0;
  // A file that is far too short is refused before its picture is allocated.
  ByteReader(reader).skip(std::uint64_t{1} * tga.size.width * tga.size.height * tga.bits / 8 /
                          (tga.hasRuns() ? 128 : 1));
  TgaPixels pixels(tga, reader);
  Samples samples = fieldsOf(tga).unpack(tga.size, (tga.flags & kTopDown) != 0, [&](int x) {
    const std::uint32_t stored = pixels.next(x);
    return (tga.is(kTgaIndexed) ? palette[stored] : stored) ^ inverted;
  });
  if (pixels.isInPacket()) throw lostPixels("a run leaves the picture");
  // Writers that have no alpha may leave it all clear.
  SampleLayout& layout = samples.layout;
  if (layout.hasAlpha() && (countAlpha(samples, 0) * layout.pixelBytes() == layout.bytes() ||
                            (!tga.is(kTgaGrey) && deniesAlpha(file)))) {
    samples.bytes = withChannelsOf(layout, samples.bytes, layout.channels - 1);
    --layout.channels;
  }
  return oneFrame(std::move(samples));
}

constexpr ReadSupport kTgaReadSupport{readTga, decodeTga};

}  // namespace

const Format kTga{
    "tga", isTga, &kTgaReadSupport,
    WriteSupport{
        .holdsExif = false, .colour = {.rgbProfile = false, .greyProfile = false}, .open = openTgaWriter}};

}  // namespace kakudai
