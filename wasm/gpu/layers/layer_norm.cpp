#include "gpu/layers/layer.h"

namespace kakudai::gpu {

// One thread makes all of a pixel's slices.
Layer makeLayer(const LayerNorm& norm, const LayerSource& source) {
  const Call fixed{.slices = 1,
                   .weights = source.library.store(norm.gamma),
                   .bias = source.library.store(norm.beta),
                   .low = norm.epsilon};
  const double work = LayerNorm::cost() * Recorder::kVectorWork * slicesOf(source.channels);
  return {[=, kernel = source.library.use(Kernel{"layerNorm"}), &step = source.step](Recorder& recorder,
                                                                                     Rect part) {
            Call call = fixed;
            call.result = recorder.view({step.result}, part);
            call.first = recorder.view(step.inputs[0], part);
            call.extent = call.result.size;
            recorder.dispatch(kernel, call, work);
          },
          work};
}

}  // namespace kakudai::gpu
