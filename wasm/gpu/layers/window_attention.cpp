#include "gpu/layers/shared/linear_pair.h"

namespace kakudai::gpu {

// A part consists of whole windows, except where an edge of the map cuts them short.
Layer makeLayer(const WindowAttention& attention, const LayerSource& source) {
  constexpr int kSide = WindowAttention::kSide;
  const LinearPair pair(source, Ending::Plain);
  const int channels = attention.heads * attention.depth;
  const int kernel = source.library.use(Kernel{"windowAttention"});
  const Call fixed{
      .slices = attention.heads, .bias = source.library.store(attention.bias), .low = attention.scale};
  const double headWork = WindowAttention::cost() * WindowAttention::kTokens * attention.depth;
  const auto record = [=](Recorder& recorder, Rect part) {
    Call call = fixed;
    call.first = pair.widen(recorder, part);
    const int wideVectors = call.first.strides.image * recorder.schedule().tile.batch;
    call.result = denseView(call.first.offset + wideVectors, call.first.size, channels);
    call.shift = shiftOf(pair.step.window, part);
    call.extent = {divideUp(part.width + call.shift.x, kSide), divideUp(part.height + call.shift.y, kSide)};
    recorder.dispatch(kernel, call, headWork);
    pair.second.finishStep(recorder, {&call.result, 1}, pair.step, part);
  };
  return {record, pair.first.work() + WindowAttention::cost() * channels + pair.second.work(),
          slicesOf(pair.wideChannels + channels)};
}

}  // namespace kakudai::gpu
