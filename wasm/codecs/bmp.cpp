#include "codecs/bmp.h"

#include <cstdlib>

#include "codecs/formats.h"
#include "codecs/stb.h"

namespace kakudai {
namespace {

constexpr int kFileHeaderBytes = 14;
constexpr std::uint32_t kOs2HeaderBytes = 12;
constexpr std::uint32_t kWindowsHeaderBytes = 40;
constexpr std::uint32_t kAlphaMaskHeaderBytes = 56;
constexpr std::uint32_t kVersion4HeaderBytes = 108;
constexpr std::uint32_t kVersion5HeaderBytes = 124;
constexpr std::uint32_t kBitFields = 3;

struct Bitmap {
  Header header;
  bool topDown = false;
  int bitsPerPixel = 0;
  ByteView masks;
  ByteView palette;
  int paletteEntryBytes = 4;
  ByteView pixels;
};

// Reads what follows the bits per pixel. `info` is the file from the start of this header on.
void readWindowsFields(ByteView info, std::uint32_t headerBytes, Bitmap& bitmap) {
  const auto at = [&](std::uint32_t offset) { return ByteReader(info, Endian::Little).skip(offset); };
  const std::uint32_t compression = at(16).u32();
  if (compression != 0 && compression != kBitFields) throw unsupportedPicture("Compressed BMP");
  bitmap.header.setResolution(at(24).u32(), at(28).u32(), 1);
  if (compression == kBitFields)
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
  const std::uint64_t rowBytes = (std::uint64_t{width} * bitmap.bitsPerPixel + 31) / 32 * 4;
  bitmap.pixels = parts.take(rowBytes * std::abs(height));
  return bitmap;
}

Header readBmp(ByteView file) { return readBitmap(file).header; }

bool isBmp(ByteView file) { return hasAt(file, 0, "BM"); }

std::unique_ptr<FrameSource> decodeBmp(ByteView file, const Header& /*header*/, Workers& /*workers*/) {
  return oneFrame(decodeWithStb(plainBmp(file), 8));
}

}  // namespace

ByteBuffer plainBmp(ByteView file) {
  const Bitmap bitmap = readBitmap(file);
  const Size size = bitmap.header.size;
  const int paletteEntries = bitmap.bitsPerPixel <= 8 ? 256 : 0;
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
  add(bitmap.bitsPerPixel, 2);
  add(bitmap.masks.empty() ? 0 : kBitFields, 4);
  plain.resize(kFileHeaderBytes + kWindowsHeaderBytes);
  append(plain, bitmap.masks);
  plain.resize(kFileHeaderBytes + kVersion4HeaderBytes);
  ByteReader palette(bitmap.palette, Endian::Little);
  const int storedEntries = bitmap.palette.size() / bitmap.paletteEntryBytes;
  for (int entry = 0; entry < paletteEntries; ++entry) {
    add(entry < storedEntries ? palette.number(bitmap.paletteEntryBytes) : 0, 4);
  }
  append(plain, bitmap.pixels);
  return plain;
}

const Format kBmp{"bmp", isBmp, readBmp, decodeBmp};

}  // namespace kakudai
