#pragma once

#include <optional>
#include <vector>

#include "image/pixels.h"
#include "image/resampler.h"
#include "inference.h"
#include "upscale/look.h"

namespace kakudai {

// One run over the whole picture. Network numbers are the caller's own and come back in inferences.
struct PassSpec {
  Geometry geometry;
  int colourNetwork = 0;
  // Without one, alpha is enlarged bicubically.
  std::optional<int> alphaNetwork;
};

struct PassGates {
  std::vector<float> colour;
  std::vector<float> alpha;
};

struct JobSpec {
  std::vector<PassSpec> passes;
  // The whole picture's final size. What the passes give is reduced to it, or resized by nearest neighbour.
  Size output;
  bool nearest = false;
  // The part of the output to make.
  Rect window;
  // The side of a tile's delivered part, or 0 for automatic.
  int tile = 0;
  int tta = 1;
  Wraps wraps;
  // The fourth channel is no transparency, so the colours do not depend on it.
  bool alphaIsData = false;
  Look look;
  Abilities abilities;  // of the back end that runs the tiles
  // For each pass, where they are not to be sampled from the picture.
  std::optional<std::vector<PassGates>> gates;

  [[nodiscard]] Resampler::Kind smoothKind() const {
    return alphaIsData ? Resampler::Kind::Unweighted : Resampler::Kind::Smooth;
  }
};

}  // namespace kakudai
