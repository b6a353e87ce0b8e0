#pragma once

#include <cstdint>
#include <optional>
#include <utility>

#include "codecs/byte_io.h"
#include "image/metadata.h"
#include "image/orientation.h"
#include "image/pixels.h"

namespace kakudai {

// All that a picture file says but its pixels.
struct Header {
  // As stored, before it is set upright.
  Size size;
  // Where the decoded samples lie, if they are not exactly the picture. The two always overlap.
  std::optional<Rect> frame;
  Orientation orientation;
  int depth = 8;
  int frames = 1;
  // The file has a picture for viewers of stills, which need not be its first frame, as an APNG may. `decode`
  // gives the frames while this is set, and that picture once it is cleared.
  bool hasOwnStill = false;
  // Its frames are the pages of a document, each with a header of its own.
  bool paged = false;
  // How often an animation runs, or 0 for ever.
  int plays = 0;
  bool lossy = false;
  // A JPEG's quality, 1 to 100 on libjpeg's scale, judged from its brightness table; else 0.
  int jpegQuality = 0;
  Metadata metadata;

  // Throws for a size that is empty or past the limits, so readers call it before they read on.
  void setSize(std::uint64_t width, std::uint64_t height);
  // Takes the codes of ITU-T H.273, unless they mean sRGB or a profile outranks them.
  void setColourCodes(int primaries, int curve);
  // The light of an HDR picture's brightest pixel, and of its brightest frame on average. 0 means unknown.
  void setContentLight(std::uint16_t peakNits, std::uint16_t averageNits);
  // Ignores zeros, which mean unknown. `unitsPerMetre` is 0 where the numbers give only a pixel's shape.
  void setResolution(double x, double y, double unitsPerMetre);

  [[nodiscard]] std::optional<Resolution> uprightResolution() const {
    std::optional<Resolution> upright = metadata.resolution;
    if (upright && orientation.transposed) std::swap(upright->x, upright->y);
    return upright;
  }
};

}  // namespace kakudai
