#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "image/colour/colour_codes.h"

namespace kakudai {

// From PQ or HLG to sRGB. HDR's reference white of 203 nits (ITU-R BT.2408) is the brightest that sRGB shows,
// and the curve of ITU-R BT.2390 rolls the highlights off to it. The curve scales a pixel's three channels
// alike, which keeps its hue. It depends on no pixel, so an animation does not flicker.
class ToneMap {
 public:
  ToneMap(const ColourCodes& codes, const Metadata& metadata);

  // In place, on 16-bit RGB.
  void apply(std::span<std::uint16_t> rgb) const;

 private:
  // A lookup table for a function on 0 to 1. Its samples lie at the squares of even steps, and so are densest
  // near black, where these curves bend most.
  class Table {
   public:
    template <typename Function>
    explicit Table(Function function);
    float operator()(float x) const;

   private:
    std::vector<float> values_;
  };

  bool isHlg_;
  double peakNits_;
  // Light is in units of the peak.
  std::vector<float> lightOfSample_;
  // Linear sRGB of the source's red, green and blue.
  std::array<std::array<float, 3>, 3> primaries_{};
  Table hlgGain_;
  Table gain_;
  Table srgbOfLight_;
};

}  // namespace kakudai
