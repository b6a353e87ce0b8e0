// The two halves of a transformer's block. The wide maps within them lie in the arena's free end.
#include "gpu/layers/convolver.h"

namespace kakudai::gpu {
namespace {

struct LinearPair {
  LinearPair(const LayerSource& source, Convolver::Ending between)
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
  LinearPair(const LoweredFilter& before, const LoweredFilter& after, Convolver::Ending between,
             const LayerSource& source)
      : step(source.step),
        wideChannels(before.columns),
        first(before, between, source.library),
        second(after, source) {}

  static LoweredFilter lower(const LayerSource& source, ValueId node) {
    return lowerLinear(source.graph, node, kSliceChannels);
  }
};

}  // namespace

Layer makePerceptron(const LayerSource& source) {
  const LinearPair pair(source, Convolver::Ending::Gelu);
  return {[pair](Recorder& recorder, Rect part) {
            const View wide = pair.widen(recorder, part);
            pair.second.finishStep(recorder, {&wide, 1}, pair.step, part);
          },
          pair.first.work() + pair.second.work(), slicesOf(pair.wideChannels)};
}

// A part is whole windows, but for those that the map's edges cut.
Layer makeLayer(const WindowAttention& attention, const LayerSource& source) {
  constexpr int kSide = WindowAttention::kSide;
  const LinearPair pair(source, Convolver::Ending::Plain);
  const int channels = attention.heads * attention.depth;
  const int kernel = source.library.use({"attend"});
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
