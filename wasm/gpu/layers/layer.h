#pragma once

#include <functional>

#include "gpu/library.h"
#include "gpu/recorder.h"

namespace kakudai::gpu {

// A step as a GPU runs it.
struct Layer {
  // Records the dispatches that compute a part of its result.
  std::function<void(Recorder& recorder, Rect part)> record;
  // What one pixel of the result takes: multiply-adds, and vectors of scratch space.
  double work = 0;
  int scratchSlices = 0;
};

// What a layer is made from. The graph and the step outlast the layer.
struct LayerSource {
  const Graph& graph;
  const Step& step;
  int channels;  // of its result
  Library& library;
};

// Each operator's file in this folder defines its own `makeLayer`. It is declared here for whichever operator
// is asked for, so there is no list to keep, and a missing one fails the link.
template <Operator Op>
Layer layerFor(const Op& op, const LayerSource& source) {
  extern Layer makeLayer(const Op&, const LayerSource&);
  return makeLayer(op, source);
}

// Where a part starts within the pixels that a window makes together.
inline Point shiftOf(const Window& window, Rect part) {
  return {(part.x + window.shift) % window.spread, (part.y + window.shift) % window.spread};
}

}  // namespace kakudai::gpu
