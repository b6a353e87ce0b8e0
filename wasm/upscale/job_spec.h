#pragma once

#include <optional>
#include <vector>

#include "image/pixels.h"
#include "inference.h"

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
  bool wraps = false;
  Abilities abilities;  // of the back end that runs the tiles
  // For each pass, where they are not to be sampled from the picture.
  std::optional<std::vector<PassGates>> gates;
};

}  // namespace kakudai
