#pragma once

#include <optional>
#include <vector>

#include "upscale/border.h"
#include "upscale/job_spec.h"
#include "upscale/tensor.h"

namespace kakudai {

// One pass of a job, with all that stays the same for every part of the picture.
struct PassSetup {
  Geometry geometry;
  int colourNetwork = 0;
  std::optional<int> alphaNetwork;  // only if the picture has alpha to enlarge
  Size inputSize;
  Border border = Border::Replicate;
  int tile = 0;
  int tta = 1;
  bool grey = false;
  bool hasAlpha = false;
  // A tile need not compute the context that it shares with its left neighbour.
  bool handsOver = false;
  // The picture is one tile that finds its own gates, so none are sampled.
  bool whole = false;
  std::vector<float> colourGates;
  std::vector<float> alphaGates;

  [[nodiscard]] int networkOf(Plane plane) const {
    return plane == Plane::Alpha ? alphaNetwork.value_or(colourNetwork) : colourNetwork;
  }
};

}  // namespace kakudai
