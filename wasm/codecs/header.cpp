#include "codecs/header.h"

#include "image/colour/colour_codes.h"

namespace kakudai {

void Header::setSize(std::uint64_t width, std::uint64_t height) {
  constexpr std::uint64_t kMaxSide = 1'000'000;
  constexpr std::uint64_t kMaxMegapixels = 100;
  if (width == 0 || height == 0) throw damagedPicture("its header gives it no size");
  if (width > kMaxSide || height > kMaxSide || width * height > kMaxMegapixels * 1'000'000) {
    throw Error("too-large", "The picture is " + std::to_string(width) + "×" + std::to_string(height) +
                                 " pixels. The limit is " + std::to_string(kMaxMegapixels) +
                                 " megapixels, and " + std::to_string(kMaxSide) +
                                 " pixels a side. Cut it into parts.");
  }
  size = {static_cast<int>(width), static_cast<int>(height)};
}

void Header::setColourCodes(int primaries, int curve) {
  constexpr int kUnspecified = 2;
  ColourCodes codes;
  if (primaries != kUnspecified) codes.primaries = primaries;
  if (curve != kUnspecified) codes.transfer = curve;
  if (!metadata.profile.empty() || codes.isSrgb()) return;
  metadata.colourChunks["cICP"] = {codes.primaries, codes.transfer, 0, 1};
}

void Header::setContentLight(std::uint16_t peakNits, std::uint16_t averageNits) {
  constexpr std::uint32_t kUnitsPerNit = 10000;
  if (peakNits == 0) return;
  ByteBuffer chunk;
  for (const std::uint32_t nits : {peakNits, averageNits})
    appendNumber(chunk, nits * kUnitsPerNit, 4, Endian::Big);
  metadata.colourChunks["cLLI"] = chunk;
}

void Header::setResolution(double x, double y, double unitsPerMetre) {
  if (x <= 0 || y <= 0) return;
  if (unitsPerMetre > 0) {
    metadata.resolution = {x * unitsPerMetre, y * unitsPerMetre, true};
  } else if (x != y) {
    metadata.resolution = {x, y, false};
  }
}

}  // namespace kakudai
