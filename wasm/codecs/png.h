#pragma once

#include "codecs/format.h"

namespace kakudai {

constexpr std::string_view kPngSignature = "\x89PNG\r\n\x1a\n";

struct PngChunk {
  static PngChunk read(ByteReader& reader) {
    const std::uint32_t length = reader.u32();
    return {reader.tag(), reader.take(length), reader.u32()};
  }

  std::string_view name;
  ByteView data;
  std::uint32_t crc = 0;
};

// The picture of the IDAT chunks. Throws unless their zlib stream is whole and matches its Adler checksum.
Samples decodePngImage(ByteView file, int depth, Workers& workers);

// The frames of an APNG whose chunks have been checked.
std::unique_ptr<FrameSource> openApng(ByteView file, const Header& header, Workers& workers);

ByteBuffer pngChunk(std::string_view name, ByteView data);

// What comes before the pixels: a still picture's header, or the control chunk of an animation's frame.
ByteBuffer startPngFrame(const SinkSpec& spec);

// The fewest that PNG allows for a palette of RGBA entries.
inline int pngIndexBits(ByteView palette) {
  int bits = 1;
  while (palette.size() > std::size_t{4} << bits) bits *= 2;
  return bits;
}

}  // namespace kakudai
