#pragma once

#include <functional>

#include "gpu/library.h"
#include "gpu/recorder.h"

namespace kakudai::gpu {

// A step as a GPU runs it.
struct Layer {
  // Records the making of a part of its result.
  std::function<void(Recorder& recorder, Rect part)> record;
  // Both are for one pixel of that.
  double work = 0;
  int scratchSlices = 0;
};

// The graph and the step outlast the layer.
struct LayerSource {
  const Graph& graph;
  const Step& step;
  int channels;  // of its result
  Library& library;
};

// The GPU's kernel for each operator.
Layer makeLayer(const Input& input, const LayerSource& source);
Layer makeLayer(const Constant& constant, const LayerSource& source);
Layer makeLayer(const Convolution& filter, const LayerSource& source);
Layer makeLayer(const Deconvolution& filter, const LayerSource& source);
Layer makeLayer(const DepthwiseConvolution& filter, const LayerSource& source);
Layer makeLayer(const Activation& activation, const LayerSource& source);
Layer makeLayer(const Binary& binary, const LayerSource& source);
Layer makeLayer(const Crop& crop, const LayerSource& source);
Layer makeLayer(const Concat& concat, const LayerSource& source);
Layer makeLayer(const PixelShuffle& shuffle, const LayerSource& source);
Layer makeLayer(const PixelUnshuffle& unshuffle, const LayerSource& source);
Layer makeLayer(const Resize& resize, const LayerSource& source);
Layer makeLayer(const GlobalAverage& average, const LayerSource& source);
Layer makeLayer(const AveragePool& pool, const LayerSource& source);
Layer makeLayer(const LayerNorm& norm, const LayerSource& source);
Layer makeLayer(const WindowAttention& attention, const LayerSource& source);

// For a step that has linear layers around a GELU.
Layer makePerceptron(const LayerSource& source);

// A leaky activation's slope for each channel. Returns their offset.
int storeSlopes(const Activation& leaky, const LayerSource& source);

// Where a part starts within the pixels that a window makes together.
inline Point shiftOf(const Window& window, Rect part) {
  return {(part.x + window.shift) % window.spread, (part.y + window.shift) % window.spread};
}

}  // namespace kakudai::gpu
