#pragma once

#include "codecs/inflater.h"
#include "codecs/on_demand/tiff_file.h"

namespace kakudai {

// libtiff stops once a strip or tile is full. Damaged Deflate data often fills it early, so that the checksum
// is never reached.
inline void verifyChecksums(const TiffFile& tiff, ByteView file) {
  const int compression = tiff.get<std::uint16_t>(TIFFTAG_COMPRESSION);
  if (compression != COMPRESSION_ADOBE_DEFLATE && compression != COMPRESSION_DEFLATE) return;
  const bool isTiled = TIFFIsTiled(tiff) != 0;
  const std::uint32_t blocks = isTiled ? TIFFNumberOfTiles(tiff) : TIFFNumberOfStrips(tiff);
  // Some writers fill a strip with rows that lie below the picture.
  constexpr std::uint64_t kMostSpareBytes = 1 << 20;
  const std::uint64_t mostBytes = (isTiled ? TIFFTileSize64(tiff) : TIFFStripSize64(tiff)) + kMostSpareBytes;
  for (std::uint32_t block = 0; block < blocks; ++block) {
    const ByteView rest = ByteReader(file).skip(TIFFGetStrileOffset(tiff, block)).rest();
    ByteBuffer coded;
    append(coded, rest.first(std::min<std::uint64_t>(TIFFGetStrileByteCount(tiff, block), rest.size())));
    if (tiff.get<std::uint16_t>(TIFFTAG_FILLORDER) == FILLORDER_LSB2MSB)
      TIFFReverseBits(coded.data(), static_cast<tmsize_t>(coded.size()));
    Inflater inflater;
    std::uint64_t bytes = 0;
    inflater.feed(coded, [&](ByteView piece) { return (bytes += piece.size()) <= mostBytes; });
    if (!inflater.ended()) throw lostPixels("it does not match its checksum");
  }
}

}  // namespace kakudai
