#include "gpu/layers/layer.h"

namespace kakudai::gpu {

// An input may start in the middle of a slice, so each has a dispatch of its own.
Layer makeLayer(const Concat& /*concat*/, const LayerSource& source) {
  const auto record = [kernel = source.library.use(Kernel{"concat"}), &step = source.step](Recorder& recorder,
                                                                                           Rect part) {
    int channels = 0;
    for (const Operand& input : step.inputs) {
      Call call{recorder.view({step.result}, part), recorder.view(input, part)};
      call.result.offset += channels / kSliceChannels * call.result.strides.slice;
      call.result.channels = channels % kSliceChannels + call.first.channels;
      recorder.fill(kernel, call);
      channels += call.first.channels;
    }
  };
  return {record, Recorder::kVectorWork * slicesOf(source.channels)};
}

}  // namespace kakudai::gpu
