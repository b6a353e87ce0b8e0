#pragma once

#include "gpu/layers/layer.h"

namespace kakudai::gpu {

// A layer that sums over all of its input, in every image of the batch. `call.mode` becomes the number of
// images. Each sum takes one pixel of every square of `call.spread`.
inline Layer overWholeMap(const LayerSource& source, const Kernel& kernel, const Call& parameters = {}) {
  return {[used = source.library.use(kernel), parameters, &step = source.step](Recorder& recorder,
                                                                               Rect part) {
    const Schedule& schedule = recorder.schedule();
    const Rect all = schedule.allOf(step.inputs[0]);
    Call call = parameters;
    call.result = recorder.view({step.result}, part);
    call.first = recorder.view(step.inputs[0], all);
    call.mode = schedule.tile.batch;
    recorder.fill(used, call,
                  Recorder::kVectorWork * all.width * all.height * call.mode / (call.spread * call.spread));
  }};
}

}  // namespace kakudai::gpu
