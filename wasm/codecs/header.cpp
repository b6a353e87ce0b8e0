#include "codecs/header.h"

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
  constexpr std::uint8_t kSrgbPrimaries = 1;
  constexpr std::uint8_t kSrgbCurve = 13;
  const std::uint8_t gamut = primaries == kUnspecified ? kSrgbPrimaries : primaries;
  const std::uint8_t transfer = curve == kUnspecified ? kSrgbCurve : curve;
  if (!metadata.profile.empty() || (gamut == kSrgbPrimaries && transfer == kSrgbCurve)) return;
  metadata.colourChunks["cICP"] = {gamut, transfer, 0, 1};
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
