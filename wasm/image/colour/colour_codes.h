#pragma once

#include <cstdint>
#include <optional>

#include "image/metadata.h"

namespace kakudai {

// A colour space by the numbers of ITU-T H.273, as PNG's cICP chunk, AVIF and HEIC give it.
struct ColourCodes {
  static constexpr std::uint8_t kSrgbPrimaries = 1;
  static constexpr std::uint8_t kDisplayP3Primaries = 12;
  static constexpr std::uint8_t kSrgbTransfer = 13;
  static constexpr std::uint8_t kPqTransfer = 16;
  static constexpr std::uint8_t kHlgTransfer = 18;

  std::uint8_t primaries = kSrgbPrimaries;
  std::uint8_t transfer = kSrgbTransfer;
  // Otherwise black is 16 and white 235, of 255.
  bool isFullRange = true;

  [[nodiscard]] bool isHdr() const { return transfer == kPqTransfer || transfer == kHlgTransfer; }
  // Browsers show the camera curves of video (BT.709, BT.601, BT.2020) with sRGB's, and unknown curves too.
  [[nodiscard]] bool hasSrgbCurve() const {
    return !isHdr() && transfer != 4 && transfer != 5 && transfer != 8 && transfer != 17;
  }
  [[nodiscard]] bool isSrgb() const { return primaries == kSrgbPrimaries && hasSrgbCurve() && isFullRange; }
};

inline std::optional<ColourCodes> colourCodesOf(const Metadata& metadata) {
  const ByteView chunk = metadata.colourChunk("cICP");
  if (chunk.size() != 4) return std::nullopt;
  return ColourCodes{chunk[0], chunk[1], chunk[3] != 0};
}

}  // namespace kakudai
