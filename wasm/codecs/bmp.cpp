#include <cstdlib>

#include "codecs/formats.h"
#include "codecs/stb.h"
#include "image/conversions.h"

namespace kakudai {
namespace {

constexpr int kFileHeaderBytes = 14;
constexpr std::uint32_t kOs2HeaderBytes = 12;
constexpr std::uint32_t kWindowsHeaderBytes = 40;
constexpr std::uint32_t kAlphaMaskHeaderBytes = 56;
constexpr std::uint32_t kVersion4HeaderBytes = 108;
constexpr std::uint32_t kVersion5HeaderBytes = 124;

enum BmpCompression : std::uint8_t { kPlain, kRunsOf8Bits, kRunsOf4Bits, kBitFields };

struct Bitmap {
  Header header;
  bool topDown = false;
  int bitsPerPixel = 0;
  std::uint32_t compression = kPlain;
  ByteView masks;
  ByteView palette;
  int paletteEntryBytes = 4;
  // To the end of the file, where they are runs.
  ByteView pixels;

  [[nodiscard]] bool hasRuns() const { return compression == kRunsOf8Bits || compression == kRunsOf4Bits; }
  [[nodiscard]] bool declaresAlpha() const {
    return masks.size() == 16 && ByteReader(masks).skip(12).u32() != 0;
  }
};

std::uint64_t bmpRowBytes(std::uint64_t width, int bitsPerPixel) {
  return (width * bitsPerPixel + 31) / 32 * 4;
}

// Reads what follows the bits per pixel. `info` is the file from the start of this header on.
void readWindowsFields(ByteView info, std::uint32_t headerBytes, Bitmap& bitmap) {
  const auto at = [&](std::uint32_t offset) { return ByteReader(info, Endian::Little).skip(offset); };
  bitmap.compression = at(16).u32();
  if (bitmap.compression > kBitFields) throw unsupportedPicture("BMP with this kind of compression");
  bitmap.header.setResolution(at(24).u32(), at(28).u32(), 1);
  if (bitmap.compression == kBitFields)
    bitmap.masks = at(kWindowsHeaderBytes).take(headerBytes >= kAlphaMaskHeaderBytes ? 16 : 12);
  if (headerBytes == kVersion5HeaderBytes && at(56).tag() == "DEBM") {
    append(bitmap.header.metadata.profile, at(at(112).u32()).take(at(116).u32()));
  }
}

Bitmap readBitmap(ByteView file) {
  ByteReader reader(file, Endian::Little);
  const std::uint32_t pixelsOffset = reader.skip(10).u32();
  const std::uint32_t headerBytes = reader.u32();
  const bool isOs2 = headerBytes == kOs2HeaderBytes;
  if (!isOs2 && (headerBytes < kWindowsHeaderBytes || headerBytes > kVersion5HeaderBytes)) {
    throw damagedPicture("its BMP header is of no known kind");
  }
  Bitmap bitmap{.paletteEntryBytes = isOs2 ? 3 : 4};
  const std::uint32_t width = reader.number(isOs2 ? 2 : 4);
  const std::int64_t height = static_cast<std::int32_t>(reader.number(isOs2 ? 2 : 4));
  bitmap.header.setSize(width, std::abs(height));
  bitmap.topDown = height < 0;
  bitmap.bitsPerPixel = reader.skip(2).u16();
  if (!isOs2) readWindowsFields(file.subspan(kFileHeaderBytes), headerBytes, bitmap);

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

// A copy with a version 4 header, no gaps and no runs. stb_image misreads several of the other forms.
ByteBuffer plainBmp(const Bitmap& bitmap) {
  const Size size = bitmap.header.size;
  const int bitsPerPixel = bitmap.hasRuns() ? 8 : bitmap.bitsPerPixel;
  const int paletteEntries = bitsPerPixel <= 8 ? 256 : 0;
  const int pixelsOffset = kFileHeaderBytes + kVersion4HeaderBytes + 4 * paletteEntries;
  ByteBuffer plain{'B', 'M'};
  const auto add = [&](std::int64_t value, int length) {
    appendNumber(plain, value, length, Endian::Little);
  };
  add(0, 8);
  add(pixelsOffset, 4);
  add(kVersion4HeaderBytes, 4);
  add(size.width, 4);
  add(bitmap.topDown ? -size.height : size.height, 4);
  add(1, 2);  // planes
  add(bitsPerPixel, 2);
  add(bitmap.masks.empty() ? kPlain : kBitFields, 4);
  plain.resize(kFileHeaderBytes + kWindowsHeaderBytes);
  append(plain, bitmap.masks);
  plain.resize(kFileHeaderBytes + kVersion4HeaderBytes);
  ByteReader palette(bitmap.palette, Endian::Little);
  const int storedEntries = bitmap.palette.size() / bitmap.paletteEntryBytes;
  for (int entry = 0; entry < paletteEntries; ++entry) {
    add(entry < storedEntries ? palette.number(bitmap.paletteEntryBytes) : 0, 4);
  }
  append(plain, bitmap.hasRuns() ? ByteView(expandRuns(bitmap)) : bitmap.pixels);
  return plain;
}

// Programs store alpha in a fourth byte that is declared unused, and leave a declared one at zero. An
// undeclared one counts where it looks like a mask: mostly clear or opaque.
bool holdsAlpha(const Samples& rgba, bool isDeclared) {
  std::size_t clear = 0;
  std::size_t opaque = 0;
  for (std::size_t at = 3; at < rgba.bytes.size(); at += 4) {
    clear += rgba.bytes[at] == 0 ? 1 : 0;
    opaque += rgba.bytes[at] == UINT8_MAX ? 1 : 0;
  }
  const std::size_t pixels = rgba.bytes.size() / 4;
  return isDeclared ? clear < pixels : opaque > 0 && 4 * (clear + opaque) > 3 * pixels;
}

Header readBmp(ByteView file) { return readBitmap(file).header; }

bool isBmp(ByteView file) { return hasAt(file, 0, "BM"); }

std::unique_ptr<FrameSource> decodeBmp(ByteView file, const Header& /*header*/, Workers& /*workers*/) {
  const Bitmap bitmap = readBitmap(file);
  Samples samples = decodeWithStb(plainBmp(bitmap), 8);
  if (samples.layout.channels == 4 && !holdsAlpha(samples, bitmap.declaresAlpha())) {
    samples.bytes = withChannelsOf(samples.layout, samples.bytes, 3);
    samples.layout.channels = 3;
  }
  return oneFrame(std::move(samples));
}

constexpr Reading kBmpReading{readBmp, decodeBmp};

}  // namespace

const Format kBmp{"bmp", isBmp, &kBmpReading};

}  // namespace kakudai
