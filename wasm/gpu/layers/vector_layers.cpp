// The operators whose kernel makes one vector in each thread.
#include <stdexcept>

#include "gpu/layers/layer.h"
#include "schedule/lowered_filter.h"

namespace kakudai::gpu {
namespace {

// `fixed` lacks the views.
Layer byVectors(const LayerSource& source, const std::string& name, const Call& fixed, int reads = 1) {
  const double work = Recorder::kVectorWork * reads;
  const auto record = [kernel = source.library.use({name}), fixed, work, &step = source.step](
                          Recorder& recorder, Rect part) {
    Call call = fixed;
    call.result = recorder.view({step.result}, part);
    if (!step.inputs.empty()) call.first = recorder.viewRead(step.inputs[0], step.window, part);
    if (step.inputs.size() > 1) call.second = recorder.viewRead(step.inputs[1], step.window, part);
    call.shift = shiftOf(step.window, part);
    call.taps = step.window.taps;
    call.stride = step.window.stride;
    call.spread = step.window.spread;
    recorder.fill(kernel, call, work);
  };
  return {record, work * slicesOf(source.channels)};
}

// `weights` are [place among the window's spread][tap], for both axes.
Layer resampling(const LayerSource& source, const std::vector<float>& weights) {
  const int taps = source.step.window.taps;
  return byVectors(source, "resample", {.weights = source.library.store(weights)}, taps * taps);
}

}  // namespace

int storeSlopes(const Activation& leaky, const LayerSource& source) {
  return source.library.store(leaky.slopes.size() == 1 ? std::vector(source.channels, leaky.slopes[0])
                                                       : leaky.slopes);
}

Layer makeLayer(const Constant& constant, const LayerSource& source) {
  return byVectors(source, "constant", {.weights = source.library.store(constant.values)});
}

Layer makeLayer(const Activation& activation, const LayerSource& source) {
  if (source.step.linears) return makePerceptron(source);
  const bool leaky = activation.kind == Activation::Kind::Leaky;
  return byVectors(source, "activate",
                   {.slopes = leaky ? storeSlopes(activation, source) : 0,
                    .mode = static_cast<int>(activation.kind),
                    .low = activation.low,
                    .high = activation.high});
}

Layer makeLayer(const Binary& binary, const LayerSource& source) {
  return byVectors(source, "combine", {.mode = static_cast<int>(binary.kind)}, 2);
}

Layer makeLayer(const Crop& /*crop*/, const LayerSource& /*source*/) {
  throw std::logic_error("A crop is part of an operand, and never a step.");
}

// An input may start in the middle of a slice, so each has a dispatch of its own.
Layer makeLayer(const Concat& /*concat*/, const LayerSource& source) {
  const auto record = [kernel = source.library.use({"append"}), &step = source.step](Recorder& recorder,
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

Layer makeLayer(const PixelShuffle& /*shuffle*/, const LayerSource& source) {
  return byVectors(source, "shuffle", {}, kSliceChannels);
}

Layer makeLayer(const PixelUnshuffle& /*unshuffle*/, const LayerSource& source) {
  return byVectors(source, "unshuffle", {}, kSliceChannels);
}

Layer makeLayer(const Resize& resize, const LayerSource& source) {
  return resampling(source, resize.weights());
}

Layer makeLayer(const AveragePool& pool, const LayerSource& source) {
  return resampling(source, std::vector(pool.factor, 1 / static_cast<float>(pool.factor)));
}

Layer makeLayer(const DepthwiseConvolution& filter, const LayerSource& source) {
  const Call fixed{.weights = source.library.store(lowerDepthwise(filter, kSliceChannels)),
                   .mode = static_cast<int>(filter.padding)};
  return byVectors(source, "depthwise", fixed, filter.kernel * filter.kernel);
}

Layer makeLayer(const GlobalAverage& /*average*/, const LayerSource& source) {
  return {[kernel = source.library.use({"average"}), &step = source.step](Recorder& recorder, Rect part) {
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

// One thread makes all of a pixel's slices.
Layer makeLayer(const LayerNorm& norm, const LayerSource& source) {
  const Call fixed{.slices = 1,
                   .weights = source.library.store(norm.gain),
                   .bias = source.library.store(norm.bias),
                   .low = norm.epsilon};
  const double work = LayerNorm::cost() * Recorder::kVectorWork * slicesOf(source.channels);
  return {
      [=, kernel = source.library.use({"normalise"}), &step = source.step](Recorder& recorder, Rect part) {
        Call call = fixed;
        call.result = recorder.view({step.result}, part);
        call.first = recorder.view(step.inputs[0], part);
        call.extent = call.result.size;
        recorder.dispatch(kernel, call, work);
      },
      work};
}

}  // namespace kakudai::gpu
