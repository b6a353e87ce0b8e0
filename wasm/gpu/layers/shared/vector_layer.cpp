#include "gpu/layers/shared/vector_layer.h"

namespace kakudai::gpu {

Layer byVectors(const LayerSource& source, const Kernel& kernel, const Call& fixed, int reads) {
  const double work = Recorder::kVectorWork * reads;
  const auto record = [index = source.library.use(kernel), fixed, work, &step = source.step](
                          Recorder& recorder, Rect part) {
    Call call = fixed;
    call.result = recorder.view({step.result}, part);
    if (!step.inputs.empty()) call.first = recorder.viewRead(step.inputs[0], step.window, part);
    if (step.inputs.size() > 1) call.second = recorder.viewRead(step.inputs[1], step.window, part);
    call.shift = shiftOf(step.window, part);
    call.taps = step.window.taps;
    call.stride = step.window.stride;
    call.spread = step.window.spread;
    recorder.fill(index, call, work);
  };
  return {record, work * slicesOf(source.channels)};
}

}  // namespace kakudai::gpu
