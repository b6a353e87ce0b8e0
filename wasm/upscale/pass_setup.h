#pragma once

#include <optional>
#include <vector>

#include "upscale/bicubic.h"
#include "upscale/border.h"
#include "upscale/job_spec.h"
#include "upscale/planes.h"

namespace kakudai {

// One pass of a job, with all that stays the same for every part of the picture.
struct PassSetup {
  Geometry geometry;
  int colourNetwork = 0;
  std::optional<int> alphaNetwork;  // only if the picture has alpha to enlarge
  Size inputSize;
  Borders borders;
  int tile = 0;
  int tta = 1;
  int wholeBytes = 0;  // the most that the back end has for a tile in one piece; 0 if that is unknown
  bool grey = false;
  bool hasAlpha = false;
  // A tile need not compute the context that it shares with its left neighbour.
  bool handsAcross = false;
  // Nor what it shares with the tile above.
  bool handsDown = false;
  bool skipsFlatAreas = false;
  // No network reads its result, no turns are summed, and the picture has 8 bits.
  bool endsIn8Bits = false;
  // The picture is one tile that finds its own gates, so none are sampled.
  bool whole = false;
  std::vector<float> colourGates;
  std::vector<float> alphaGates;

  // The pixels that a tile reads beyond its delivered part: the network's context, or what bicubic needs.
  [[nodiscard]] int halo() const { return std::max(geometry.context, kBicubicRadius); }

  // Whether tiles end at the picture's edges along an axis. One that wraps has none.
  [[nodiscard]] bool stops(Border border) const {
    return (geometry.stopsAtEdges || geometry.padsItself) && border != Border::Wrap &&
           border != Border::Supplied;
  }

  // The picture with what it is filled up with.
  [[nodiscard]] Size filledSize() const {
    const auto filled = [&](Border border, int length) {
      return stops(border) && geometry.filling == Filling::None ? length : ceilTo(length, geometry.multiple);
    };
    return {filled(borders.across, inputSize.width), filled(borders.down, inputSize.height)};
  }

  // What the network is given for a tile.
  [[nodiscard]] Rect inputFor(Rect delivered) const {
    const auto side = [&](Border border, int distanceToEdge) {
      return geometry.crop() + (stops(border) ? std::min(distanceToEdge, geometry.margin) : geometry.margin);
    };
    const int left = side(borders.across, delivered.x);
    const int top = side(borders.down, delivered.y);
    const int right = side(borders.across, filledSize().width - delivered.right());
    const int bottom = side(borders.down, filledSize().height - delivered.bottom());
    return {delivered.x - left, delivered.y - top, left + delivered.width + right,
            top + delivered.height + bottom};
  }

  void describe(Plane plane, GateMode gateMode, Inference& inference) const {
    inference.network = plane == Plane::Alpha ? alphaNetwork.value_or(colourNetwork) : colourNetwork;
    inference.gateMode = gateMode;
    inference.channels = geometry.channels;
    inference.skipsFlatAreas = skipsFlatAreas;
  }
};

}  // namespace kakudai
