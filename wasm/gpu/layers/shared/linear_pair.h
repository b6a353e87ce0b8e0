#pragma once

#include "gpu/layers/convolution.h"

namespace kakudai::gpu {

// A step's two `linears`, as in either half of a transformer's block. The wide map between them lies in the
// arena's scratch space.
struct LinearPair {
  LinearPair(const LayerSource& source, Ending between)
      : LinearPair(lower(source, source.step.linears->before), lower(source, source.step.linears->after),
                   between, source) {}

  // Runs the first layer, and returns its result.
  View widen(Recorder& recorder, Rect part) const {
    const View wide = denseView(recorder.scratch(), {part.width, part.height}, wideChannels);
    first.record(recorder, recorder.view(step.inputs[0], part), wide);
    return wide;
  }

  const Step& step;
  int wideChannels;
  Convolver first;
  Convolver second;

 private:
  LinearPair(const LoweredFilter& before, const LoweredFilter& after, Ending between,
             const LayerSource& source)
      : step(source.step),
        wideChannels(before.columns),
        first(before, between, source),
        second(after, source) {}

  static LoweredFilter lower(const LayerSource& source, ValueId node) {
    return lowerLinear(source.graph, node, kSliceChannels);
  }
};

}  // namespace kakudai::gpu
