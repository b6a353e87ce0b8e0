#include "gpu/layers/shared/winograd.h"

namespace kakudai::gpu {
namespace {

constexpr int kCellSide = 4;
constexpr int kCellValues = 36;
constexpr int kLeastChannels = 32;
// The product sees the cells as a map of this many rows, which fills a thread's block of 4 or 8.
constexpr int kProductRows = 8;
// The additions and multiply-adds of a transform, for half a cell of one slice.
constexpr double kTransformWork = 300;

}  // namespace

bool Winograd::suits(const LoweredFilter& filter) {
  return filter.taps == 3 && filter.stride == 1 && filter.inputs >= kLeastChannels &&
         filter.columns >= kLeastChannels;
}

Winograd::Winograd(const LoweredFilter& filter, int productKernel, Library& library)
    : inputs_(filter.inputs),
      outputs_(filter.columns),
      weightsKernel_(library.use(Kernel{"winogradWeights", "winograd"})),
      inputKernel_(
          library.use(Kernel{"winogradInput", "winograd", 3, 1, 0, static_cast<int>(filter.padding), true})),
      productKernel_(productKernel),
      outputKernel_(library.use(Kernel{"winogradOutput", "winograd"})) {}

bool Winograd::record(Recorder& recorder, const Call& call) const {
  const std::int64_t weightVectors = std::int64_t{kCellValues} * slicesOf(inputs_) * outputs_;
  const std::int64_t scratch = recorder.winogradVectors();
  const std::int64_t mostCells =
      std::min((scratch - weightVectors) / slicesOf(inputs_), scratch / slicesOf(outputs_)) / kCellValues -
      kProductRows;
  const Size cells{divideUp(call.extent.width, kCellSide), divideUp(call.extent.height, kCellSide)};
  const auto mostRows = static_cast<int>(mostCells / std::max(cells.width * recorder.images(), 1));
  if (mostRows <= 0 || cells.height <= 0) return false;

  const Size weights{outputs_, slicesOf(inputs_)};
  recorder.dispatch(weightsKernel_,
                    {.cells = denseView(0, weights, kSliceChannels),
                     .extent = weights,
                     .slices = 1,
                     .weights = call.weights},
                    kTransformWork, 1);
  const int rows = divideUp(cells.height, divideUp(cells.height, mostRows));
  for (int top = 0; top < cells.height; top += rows) {
    Call band = call;
    band.first.origin.y += top * kCellSide;
    band.shift.y -= top * kCellSide * call.spread;
    band.extent = {cells.width, std::min(rows, cells.height - top)};
    recordBand(recorder, band, static_cast<int>(weightVectors));
  }
  return true;
}

// The extent of `call` counts cells. Each transform has two threads for a slice.
void Winograd::recordBand(Recorder& recorder, const Call& call, int weightVectors) const {
  const int cells = call.extent.width * call.extent.height * recorder.images();
  const Size map{divideUp(cells, kProductRows), kProductRows};

  Call input = call;
  input.cells = denseView(weightVectors, map, inputs_);
  input.slices = 2 * slicesOf(inputs_);
  recorder.dispatch(inputKernel_, input, kTransformWork);

  Call product{.result = denseView(0, map, outputs_),
               .first = input.cells,
               .extent = map,
               .slices = slicesOf(outputs_)};
  product.parts[product.partCount++] = partFor(input.cells);
  recorder.dispatch(productKernel_, product, 1.0 * inputs_ * kSliceChannels, kCellValues);

  Call output = call;
  output.cells = product.result;
  output.slices = 2 * slicesOf(outputs_);
  recorder.dispatch(outputKernel_, output, kTransformWork);
}

}  // namespace kakudai::gpu
