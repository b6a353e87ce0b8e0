// A convolution, with the activation, residual sum and pixel shuffle that are fused into it.
#include "gpu/layers/convolution.h"

#include "gpu/layers/activation.h"

namespace kakudai::gpu {
namespace {

// As [input slice][x][y][output slice] of 4×4 matrices, each [input][output]: the order in which a thread
// reads them, whatever its block.
std::vector<float> asMatrices(const LoweredFilter& filter) {
  constexpr int kSide = kSliceChannels;
  const int taps = filter.taps;
  std::vector<float> matrices(filter.weights.size());
  const float* from = filter.weights.data();
  for (int column = 0; column < filter.columns; ++column) {
    for (int tap = 0; tap < taps * taps; ++tap) {
      for (int input = 0; input < filter.inputs; ++input) {
        const int place = (input / kSide * taps + tap % taps) * taps + tap / taps;
        const int matrix = place * slicesOf(filter.columns) + column / kSide;
        matrices[(matrix * kSide + input % kSide) * kSide + column % kSide] = *from++;
      }
    }
  }
  return matrices;
}

Ending endingOf(const Step& step) {
  if (!step.residual) return step.activation ? Ending::Leaky : Ending::Plain;
  return step.residualFirst ? Ending::ResidualThenLeaky : Ending::LeakyThenResidual;
}

Kernel directKernel(const LoweredFilter& filter, const Step& step) {
  const char* const filterKind = Winograd::suits(filter) ? "wide" : "filter";
  const bool isPadded =
      !step.linears && (step.window.pad != 0 || (step.window.spread > 1 && filter.taps > 1));
  return Kernel{"convolve",
                filter.taps == 1 ? "linear" : filterKind,
                filter.taps,
                filter.stride,
                slicesOf(filter.columns),
                static_cast<int>(filter.padding),
                isPadded,
                step.inputs[0].channelScale.has_value()};
}

static_assert(kMostJoinedInputs == kMostParts);

}  // namespace

Convolver::Convolver(const LoweredFilter& filter, Ending ending, const LayerSource& source)
    : kernel_(source.library.use(directKernel(filter, source.step))),
      sliceWork_(1.0 * filter.taps * filter.taps * filter.inputs * kSliceChannels),
      call_{.slices = slicesOf(filter.columns), .spread = filter.spread, .mode = static_cast<int>(ending)} {
  Library& library = source.library;
  const std::vector<float> matrices = asMatrices(filter);
  call_.weights = library.store(matrices);
  call_.halfWeights = library.storeHalves(matrices);
  call_.bias = library.store(filter.bias);
  if (Winograd::suits(filter))
    winograd_.emplace(filter, library.use(Kernel{"convolve", "winograd", 1, 1, call_.slices}), library);
}

Convolver::Convolver(const LoweredFilter& filter, const LayerSource& source)
    : Convolver(filter, endingOf(source.step), source) {
  const std::optional<ValueId> leaky = source.step.activation;
  call_.slopes = storeSlopes(
      leaky ? std::get<Activation>(source.graph.nodes[*leaky].operation) : Activation{.slopes = {1}}, source);
}

void Convolver::record(Recorder& recorder, const View& input, const View& result) const {
  Call call = call_;
  call.result = result;
  dispatch(recorder, {&input, 1}, call);
}

void Convolver::finishStep(Recorder& recorder, std::span<const View> inputs, const Step& step,
                           Rect part) const {
  Call call = call_;
  call.result = recorder.view({step.result}, part);
  if (step.residual) call.second = recorder.view(*step.residual, part);
  if (call.spread > 1) call.shift = shiftOf(step.window, part);
  dispatch(recorder, inputs, call);
}

void Convolver::dispatch(Recorder& recorder, std::span<const View> inputs, Call call) const {
  call.first = inputs.front();
  for (const View& input : inputs) call.parts[call.partCount++] = partFor(input);
  call.extent = {divideUp(call.result.size.width + call.shift.x, call.spread),
                 divideUp(call.result.size.height + call.shift.y, call.spread)};
  if (!winograd_ || !winograd_->record(recorder, call)) recorder.dispatch(kernel_, call, sliceWork_);
}

Layer makeConvolution(const LayerSource& source) {
  const Convolver convolver(lowerFilter(source.graph, source.step, kSliceChannels), source);
  return {[convolver, &step = source.step](Recorder& recorder, Rect part) {
            std::vector<View> inputs(step.inputs.size());
            std::ranges::transform(step.inputs, inputs.begin(), [&](const Operand& input) {
              return recorder.viewRead(input, step.window, part);
            });
            convolver.finishStep(recorder, inputs, step, part);
          },
          convolver.work()};
}

Layer makeLayer(const Convolution& /*filter*/, const LayerSource& source) { return makeConvolution(source); }

}  // namespace kakudai::gpu
