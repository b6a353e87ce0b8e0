#include "gpu/layers/layer.h"
#include "gpu/transfers.h"

namespace kakudai::gpu {

// The input lies at the start of the upload, where `uploadInput` has put it.
Layer makeLayer(const Input& input, const LayerSource& source) {
  return {[kernel = source.library.use(Kernel{"input"}), channels = input.channels](Recorder& recorder,
                                                                                    Rect part) {
            const Rect all = recorder.schedule().regions[0].stored();
            const View planes = planesView(0, {all.width, all.height}, channels);
            recorder.fill(kernel, {recorder.view({}, part), partOf(planes, {part.x - all.x, part.y - all.y,
                                                                            part.width, part.height})});
          },
          Recorder::kVectorWork};
}

}  // namespace kakudai::gpu
