#pragma once

#include <functional>

#include "engine/layers/layer.h"
#include "engine/workspace.h"

namespace kakudai {

// A step's `Window`, placed over the input. Along each axis, `spread` output pixels read the same `taps`
// input pixels, and the next `spread` read `stride` pixels further on.
struct Taps {
  int taps = 1;
  int stride = 1;
  int spread = 1;
  Offset first;  // the first output pixel's first tap, which is negative in the padding
  Offset shift;  // the first output pixel's place among its `spread`
};

// One row of a step's result that is to be computed.
struct RowCall {
  const Workspace& workspace;
  const Step& step;
  Rect part;  // of the result, which `output` views
  const FeatureMap& output;
  RowIndex row;

  // The pixels of an input that `part` depends on.
  [[nodiscard]] FeatureMap input(std::size_t index = 0) const;
  [[nodiscard]] Taps taps() const;
};

using RowKernel = std::function<void(const RowCall& call)>;

// A layer that calls `kernel` for each row of its result, from any thread.
std::unique_ptr<Layer> byRows(const LayerSource& source, RowKernel kernel);

}  // namespace kakudai
