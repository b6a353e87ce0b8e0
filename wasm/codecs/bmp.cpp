#include <array>
#include <cstdlib>

#include "codecs/bit_fields.h"
#include "codecs/formats.h"
#include "image/conversions.h"

namespace kakudai {
namespace {

constexpr int kFileHeaderBytes = 14;
constexpr std::uint32_t kOs2HeaderBytes = 12;
// OS/2's second header may have any length between these two.
constexpr std::uint32_t kLeastHeaderBytes = 16;
constexpr std::uint32_t kWholeOs2HeaderBytes = 64;
constexpr std::uint32_t kWindowsHeaderBytes = 40;
constexpr std::uint32_t kAlphaMaskHeaderBytes = 56;
constexpr std::uint32_t kVersion5HeaderBytes = 124;

enum BmpCompression : std::uint8_t { kPlain, kRunsOf8Bits, kRunsOf4Bits, kBitFields, kAlphaBitFields = 6 };

struct Bitmap {
  Header header;
  bool topDown = false;
  int bitsPerPixel = 0;
  std::uint32_t compression = kPlain;
  // Red, green, blue and alpha. All are 0 where the file has none.
  std::array<std::uint32_t, 4> masks{};
  ByteView palette;
  int paletteEntryBytes = 4;
  // Run-length data has no known length, so this then reaches to the end of the file.
  ByteView pixels;

  [[nodiscard]] bool hasRuns() const { return compression == kRunsOf8Bits || compression == kRunsOf4Bits; }
};

std::uint64_t bmpRowBytes(std::uint64_t width, int bitsPerPixel) {
  return (width * bitsPerPixel + 31) / 32 * 4;
}

// Reads what follows the bits per pixel. `info` is the file from the start of this header on.
void readWindowsFields(ByteView info, std::uint32_t headerBytes, Bitmap& bitmap) {
  const auto at = [&](std::uint32_t offset) { return ByteReader(info, Endian::Little).skip(offset); };
  const auto field = [&](std::uint32_t offset) { return offset + 4 <= headerBytes ? at(offset).u32() : 0; };
  bitmap.compression = field(16);
  bitmap.header.setResolution(field(24), field(28), 1);
  if (headerBytes == kVersion5HeaderBytes && at(56).tag() == "DEBM") {
    append(bitmap.header.metadata.profile, at(at(112).u32()).take(at(116).u32()));
  }
  if (bitmap.compression <= kRunsOf4Bits) return;
  // In OS/2's headers, the compression number that Windows uses for bit fields means a fax code.
  const bool isOs2 = headerBytes < kWindowsHeaderBytes || headerBytes == kWholeOs2HeaderBytes;
  const bool hasAlphaMask = bitmap.compression == kAlphaBitFields || headerBytes >= kAlphaMaskHeaderBytes;
  if (isOs2 || bitmap.bitsPerPixel < 16 ||
      (bitmap.compression != kBitFields && bitmap.compression != kAlphaBitFields))
    throw unsupportedPicture("BMP with this kind of compression");
  for (int channel = 0; channel < (hasAlphaMask ? 4 : 3); ++channel)
    bitmap.masks[channel] = at(kWindowsHeaderBytes + 4 * channel).u32();
}

Bitmap readBitmap(ByteView file) {
  ByteReader reader(file, Endian::Little);
  const std::uint32_t pixelsOffset = reader.skip(10).u32();
  const std::uint32_t headerBytes = reader.u32();
  const bool isOs2 = headerBytes == kOs2HeaderBytes;
  if (!isOs2 && (headerBytes < kLeastHeaderBytes || headerBytes > kVersion5HeaderBytes)) {
    throw damagedPicture("its BMP header is of no known kind");
  }
  Bitmap bitmap{.paletteEntryBytes = isOs2 ? 3 : 4};
  const std::uint32_t width = reader.number(isOs2 ? 2 : 4);
  const std::int64_t height = static_cast<std::int32_t>(reader.number(isOs2 ? 2 : 4));
  bitmap.header.setSize(width, std::abs(height));
  bitmap.topDown = height < 0;
  bitmap.bitsPerPixel = reader.skip(2).u16();
  if (!isOs2) readWindowsFields(file.subspan(kFileHeaderBytes), headerBytes, bitmap);
  if (bitmap.hasRuns()) bitmap.bitsPerPixel = 8;
  const unsigned bits = bitmap.bitsPerPixel;
  if (bits == 64) throw unsupportedPicture("BMP with 64 bits a pixel");
  if (bits != 24 && (bits > 32 || !std::has_single_bit(bits)))
    throw damagedPicture("its depth is of no known kind");

  ByteReader parts(file);
  bitmap.palette = ByteReader(parts.take(pixelsOffset)).skip(kFileHeaderBytes + headerBytes).rest();
  bitmap.pixels = bitmap.hasRuns() ? withoutZeroTail(parts.rest())
                                   : parts.take(bmpRowBytes(width, bitmap.bitsPerPixel) * std::abs(height));
  return bitmap;
}

// Gives rows of 8-bit indices. Pixels that the runs pass over have the first colour.
ByteBuffer expandRuns(const Bitmap& bitmap) {
  enum Escape : std::uint8_t { kEndOfRow, kEndOfPicture, kMove };
  const Size size = bitmap.header.size;
  const std::int64_t rowBytes = bmpRowBytes(size.width, 8);
  const bool hasHalves = bitmap.compression == kRunsOf4Bits;
  ByteBuffer indices(rowBytes * size.height);
  ByteReader reader(bitmap.pixels);
  std::int64_t x = 0;
  int y = 0;
  const auto put = [&](int byte, int position) {
    // Some writers encode a row's padding too.
    if (x >= rowBytes + 4) throw lostPixels("a run leaves its row");
    if (x < rowBytes)
      indices[y * rowBytes + x] = !hasHalves ? byte : (position % 2 == 0 ? byte >> 4 : byte & 15);
    ++x;
  };
  while (y < size.height && (y < size.height - 1 || x < size.width)) {
    const int count = reader.u8();
    const int value = reader.u8();
    if (count > 0) {
      for (int position = 0; position < count; ++position) put(value, position);
    } else if (value == kEndOfPicture) {
      break;
    } else if (value == kEndOfRow) {
      x = 0;
      ++y;
    } else if (value == kMove) {
      x += reader.u8();
      y += reader.u8();
    } else {
      const ByteView literal = reader.take(((hasHalves ? (value + 1) / 2 : value) + 1) / 2 * 2);
      for (int position = 0; position < value; ++position)
        put(literal[hasHalves ? position / 2 : position], position);
    }
  }
  return indices;
}

BitFields fieldsOf(const Bitmap& bitmap) {
  const auto [red, green, blue, alpha] = bitmap.masks;
  if ((red | green | blue) != 0)
    return alpha == 0 ? BitFields{red, green, blue} : BitFields{red, green, blue, alpha};
  if (bitmap.bitsPerPixel == 16) return {0x7c00, 0x3e0, 0x1f};
  if (bitmap.bitsPerPixel == 32) return {0xff0000, 0xff00, 0xff, 0xff000000};
  return {0xff0000, 0xff00, 0xff};
}

// An index past the palette is black.
Samples unpackBitmap(const Bitmap& bitmap, ByteView pixels) {
  const Size size = bitmap.header.size;
  const int bits = bitmap.bitsPerPixel;
  std::array<std::uint32_t, 256> palette{};
  ByteReader entries(bitmap.palette, Endian::Little);
  for (std::size_t index = 0;
       index < std::min(palette.size(), bitmap.palette.size() / bitmap.paletteEntryBytes); ++index)
    palette[index] = entries.number(bitmap.paletteEntryBytes);
  ByteReader rows(pixels);
  ByteReader row(pixels);
  return fieldsOf(bitmap).unpack(size, bitmap.topDown, [&](int x) -> std::uint32_t {
    if (x == 0) row = ByteReader(rows.take(bmpRowBytes(size.width, bits)), Endian::Little);
    if (bits > 8) return row.number(bits / 8);
    return palette[row.rest()[x * bits / 8] >> (8 - bits - x * bits % 8) & ((1 << bits) - 1)];
  });
}

// Programs store alpha in a fourth byte that is declared unused, and leave a declared one at zero. An
// undeclared one counts where it looks like a mask: mostly clear or opaque.
bool holdsAlpha(const Samples& rgba, bool isDeclared) {
  const std::size_t clear = countAlpha(rgba, 0);
  const std::size_t opaque = countAlpha(rgba, UINT8_MAX);
  const std::size_t pixels = rgba.bytes.size() / rgba.layout.pixelBytes();
  return isDeclared ? clear < pixels : opaque > 0 && 4 * (clear + opaque) > 3 * pixels;
}

Header readBmp(ByteView file) {
  Bitmap bitmap = readBitmap(file);
  if (bitmap.bitsPerPixel <= 8)
    bitmap.header.metadata.palette =
        paletteOfBlueFirst(bitmap.palette, 1 << bitmap.bitsPerPixel, bitmap.paletteEntryBytes, false);
  return bitmap.header;
}

bool isBmp(ByteView file) { return hasAt(file, 0, "BM"); }

std::unique_ptr<FrameSource> decodeBmp(ByteView file, const Header& /*header*/, Workers& /*workers*/) {
  const Bitmap bitmap = readBitmap(file);
  Samples samples = unpackBitmap(bitmap, bitmap.hasRuns() ? ByteView(expandRuns(bitmap)) : bitmap.pixels);
  if (samples.layout.channels == 4 && !holdsAlpha(samples, bitmap.masks[3] != 0)) {
    samples.bytes = withChannelsOf(samples.layout, samples.bytes, 3);
    samples.layout.channels = 3;
  }
  return oneFrame(std::move(samples));
}

constexpr ReadSupport kBmpReadSupport{readBmp, decodeBmp};

}  // namespace

const Format kBmp{"bmp", isBmp, &kBmpReadSupport};

}  // namespace kakudai
