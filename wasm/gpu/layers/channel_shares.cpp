#include "gpu/layers/layer.h"

namespace kakudai::gpu {

Layer makeLayer(const ChannelShares& op, const LayerSource& source) {
  return {[kernel = source.library.use(Kernel{"channelShares"}), bias = source.library.store(op.temperatures),
           &op, &step = source.step](Recorder& recorder, Rect part) {
    const Schedule& schedule = recorder.schedule();
    const Rect all = schedule.allOf(step.inputs[0]);
    const int images = schedule.tile.batch;
    recorder.fill(kernel,
                  {.result = recorder.view({step.result}, part),
                   .first = recorder.view(step.inputs[0], all),
                   .sides = {op.depth, op.keys},
                   .spread = op.side,
                   .bias = bias,
                   .mode = images},
                  Recorder::kVectorWork * all.width * all.height * images / (op.side * op.side));
  }};
}

}  // namespace kakudai::gpu
