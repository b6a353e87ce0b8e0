#pragma once

#include <cstdint>
#include <span>

#include "image/samples.h"
#include "workers.h"

// Between video's planes and RGB. Chroma lies where MPEG-2 and all later codecs put it: on the even columns,
// and halfway between two rows.
namespace kakudai {

// A luma plane and then the chroma, without padding. Above 8 bits a sample has two bytes, the low one first.
struct YuvLayout {
  Size size;
  int depth = 8;
  // Whether there is one chroma sample for two pixels, across and down.
  bool halvesColumns = true;
  bool halvesRows = true;
  // The two chroma planes are one, with their samples in turns.
  bool isInterleaved = false;

  [[nodiscard]] Size chromaSize() const {
    return {halvesColumns ? (size.width + 1) / 2 : size.width,
            halvesRows ? (size.height + 1) / 2 : size.height};
  }
  [[nodiscard]] std::size_t sampleBytes() const { return depth > 8 ? 2 : 1; }
  [[nodiscard]] std::size_t lumaSamples() const { return std::size_t{1} * size.width * size.height; }
  [[nodiscard]] std::size_t chromaSamples() const {
    return std::size_t{1} * chromaSize().width * chromaSize().height;
  }
  [[nodiscard]] std::size_t bytes() const { return (lumaSamples() + 2 * chromaSamples()) * sampleBytes(); }
};

// `matrix` is a number of ITU-T H.273 throughout. One that is not known throws "unsupported-format".
Samples rgbOfYuv(ByteView planes, const YuvLayout& layout, int matrix, bool isFullRange, int rgbDepth,
                 Workers& workers);

// How a decoder turned 4:2:0 planes into the four bytes a pixel that it hands out instead. It has taken them
// for limited range.
struct RgbConversion {
  int matrix = 1;
  bool isBlueFirst = false;
  // libyuv's factor from chroma to blue is at most 2, which dulls BT.709's blues by up to 12 levels.
  bool capsBlue = false;
};

// Gives those planes back, in 8 bits. What the decoder clipped stays clipped.
ByteBuffer recoverYuv(ByteView pixels, Size size, const RgbConversion& conversion, Workers& workers);

// Writes two rows of pixels into 4:2:0 planes of limited range, from the even row `y` on. The planes' sides
// must be even. If the rows are a pixel short of them, the last is repeated.
void writeYuvRows(std::span<const Pixel> upper, std::span<const Pixel> lower, int y, const YuvLayout& layout,
                  int matrix, std::uint8_t* planes);

}  // namespace kakudai
