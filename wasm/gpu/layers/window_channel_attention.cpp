#include "gpu/layers/layer.h"

namespace kakudai::gpu {

// A thread makes one slice of a whole window.
Layer makeLayer(const WindowChannelAttention& op, const LayerSource& source) {
  const double pixelWork = Recorder::kVectorWork * 2 * op.depth;
  const auto record = [kernel = source.library.use(Kernel{"windowChannelAttention"}),
                       bias = source.library.store(op.temperatures), pixelWork, &op,
                       &step = source.step](Recorder& recorder, Rect part) {
    recorder.dispatch(kernel,
                      {.result = recorder.view({step.result}, part),
                       .first = recorder.viewRead(step.inputs[0], step.window, part),
                       .extent = {part.width / op.side, part.height / op.side},
                       .sides = {op.depth, op.keys},
                       .slices = slicesOf(op.channels()),
                       .spread = op.side,
                       .bias = bias},
                      pixelWork * op.side * op.side);
  };
  return {record, pixelWork * slicesOf(source.channels)};
}

}  // namespace kakudai::gpu
