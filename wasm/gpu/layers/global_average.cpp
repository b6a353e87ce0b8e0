#include "gpu/layers/layer.h"

namespace kakudai::gpu {

Layer makeLayer(const GlobalAverage& /*average*/, const LayerSource& source) {
  return {[kernel = source.library.use(Kernel{"globalAverage"}), &step = source.step](Recorder& recorder,
                                                                                      Rect part) {
    const Schedule& schedule = recorder.schedule();
    const Rect all = schedule.allOf(step.inputs[0]);
    const int images = schedule.tile.batch;
    recorder.fill(kernel,
                  {.result = recorder.view({step.result}, part),
                   .first = recorder.view(step.inputs[0], all),
                   .mode = images},
                  Recorder::kVectorWork * all.width * all.height * images);
  }};
}

}  // namespace kakudai::gpu
