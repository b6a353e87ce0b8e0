#include "engine/engine.h"

#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <utility>

#include "engine/handover.h"
#include "engine/row_operations.h"
#include "tile_limits.h"

namespace kakudai {
namespace {

using Milliseconds = std::chrono::duration<double, std::milli>;

std::size_t sizeOf(const FeatureMap& map, int batch) {
  return static_cast<std::size_t>(batch) * map.channels * map.height * map.width;
}

std::string nameOf(const FilterShape& filter, const ConvolutionKernel* kernel) {
  const std::string side = std::to_string(filter.kernel);
  return (kernel == &kWinograd ? "Winograd " : "direct ") + side + "×" + side + " " +
         std::to_string(filter.inputs) + "→" + std::to_string(filter.columns);
}

}  // namespace

// Taking the room for the network's largest tile at once keeps a growing arena from leaving holes in the
// heap.
void Engine::reserveArena(const Network& network, std::size_t floats) {
  if (floats <= memory_.size()) return;
  const int bytesPerPixel = network.measures().bytesPerPixel;
  try {
    memory_.reserve(std::max(floats, largestTileArea(bytesPerPixel) * (bytesPerPixel / sizeof(float))));
  } catch (const std::bad_alloc&) {
    memory_.reserve(floats);
  }
}

void Engine::start(const Network& network, const Task& task) {
  stop();
  const Plan& plan =
      network.planFor({task.mode, task.batch, task.height, task.width, task.handover != nullptr});
  reserveArena(network, plan.arena.size);
  scratch_.reserve(plan.scratchFloats * pool_.threads());
  sums_.reserve(plan.sumFloats);
  flatAreas_.reset(plan);
  records_.assign(plan.stages.size(), {});
  program_ = &network.program();
  arena_ = Arena(plan, memory_.data());

  const std::size_t gates = network.measures().gateChannels;
  const std::size_t output =
      task.mode == Gates::Sample ? gates : sizeOf(arena_.map(program_->output), task.batch);
  if (task.input.size() != sizeOf(arena_.map(0), task.batch) || task.output.size() != output ||
      (task.mode == Gates::Frozen && task.gates.size() != gates)) {
    throw std::invalid_argument("The tensors do not fit the network.");
  }
  continues_ = task.handover != nullptr && !task.handover->empty();
  if (task.handover != nullptr) task.handover->resize(plan.handoverFloats);
  plan_ = &plan;
  task_ = task;
  stage_ = 0;
  openStage();
}

void Engine::stop() {
  if (plan_ != nullptr) pool_.abandon();
  plan_ = nullptr;
}

// A slice ends with a stage open, so that the other threads have work until the next.
bool Engine::advance(double milliseconds) {
  if (plan_ == nullptr) return true;
  constexpr double kAnHour = 3.6e6;
  const auto deadline = Clock::now() + std::chrono::duration_cast<Clock::duration>(
                                           Milliseconds(std::min(milliseconds, kAnHour)));
  while (pool_.help(deadline)) {
    records_[stage_].milliseconds = Milliseconds(Clock::now() - openedAt_).count();
    if (++stage_ == plan_->stages.size()) {
      plan_ = nullptr;
      return true;
    }
    openStage();
    if (openedAt_ >= deadline) break;
  }
  return false;
}

double Engine::progress() const {
  if (plan_ == nullptr) return 1;
  const double start = stage_ == 0 ? 0 : plan_->stages[stage_ - 1].progress;
  return std::lerp(start, plan_->stages[stage_].progress, pool_.progress());
}

void Engine::openStage() {
  openedAt_ = Clock::now();
  const Stage& stage = plan_->stages[stage_];
  pool_.open(prepare(stage) + static_cast<int>(stage.strips.size()), work_);
}

int Engine::prepare(const Stage& stage) {
  const Layer* const layer = stage.layer;
  switch (stage.kind) {
    case Stage::Kind::Import:
      return prepareRows(arena_.map(0), task_.batch) + 1;  // and the survey of flat areas
    case Stage::Kind::Convolve:
      return prepareConvolution(*layer, layer->filter.value(), continues_ ? stage.firstFresh : 0);
    case Stage::Kind::Repeat:
      shares_ = {static_cast<int>(flatAreas_.repeated().size()),
                 divideUp(kFloatsPerTask, kCell * kCell * call_.shape.columns)};
      return shares_.tasks();
    case Stage::Kind::SumRows:
      return prepareRows(arena_.map(layer->inputs[0]), plan_->batchOf(layer->inputs[0].value));
    case Stage::Kind::Export:
      return prepareRows(arena_.map(program_->output), task_.batch);
    default:
      return prepareRows(arena_.map(layer->result), plan_->batchOf(layer->result));
  }
}

int Engine::prepareRows(const FeatureMap& map, int batch) {
  rows_ = map;
  shares_ = {batch * map.height, divideUp(kFloatsPerTask, map.width * map.pixelStride())};
  return shares_.tasks();
}

int Engine::prepareConvolution(const Layer& layer, const PackedFilter& filter, int firstColumn) {
  const auto gainOf = [&](const Operand& operand) -> const float* {
    return operand.gain ? arena_.map(*operand.gain).data : program_->ones.data();
  };
  Epilogue epilogue{arena_.map(layer.result), filter.spread, filter.shift, filter.bias.data(),
                    layer.leak.data()};
  if (layer.residual) {
    epilogue.order = layer.residualFirst ? Residual::BeforeActivation : Residual::AfterActivation;
    epilogue.residual = arena_.map(*layer.residual);
    epilogue.residualGain = gainOf(*layer.residual);
  }
  const FeatureMap input = arena_.map(layer.inputs[0]);
  call_ = {filter.shape, filter.weights.data(), input, gainOf(layer.inputs[0]), epilogue};

  const int batch = plan_->batchOf(layer.result);
  flatAreas_.sortCells(epilogue, batch, firstColumn, plan_->fields[layer.result]);
  const auto cells = static_cast<int>(flatAreas_.computed().size());
  shares_ = {cells, filter.kernel->cellsPerCall(filter.shape)};

  const double issued = static_cast<double>(filter.kernel->multiplyAddsPerCell(filter.shape)) * cells;
  const double direct = static_cast<double>(sizeOf(epilogue.output, batch)) * input.channels *
                        filter.shape.kernel * filter.shape.kernel;
  records_[stage_] = {filter.shape, filter.kernel, 0, issued, direct};
  multiplyAdds_ += issued;
  return shares_.tasks();
}

void Engine::work(int task, int thread) {
  const Stage& stage = plan_->stages[stage_];
  // The survey is the longest task of its stage, so it goes first.
  if (stage.kind == Stage::Kind::Import && task-- == 0) {
    if (skipsFlatAreas_) flatAreas_.survey(task_.input);
    return;
  }
  if (task >= shares_.tasks()) {
    const Strip& strip = stage.strips[task - shares_.tasks()];
    if (continues_ || strip.way == Strip::Way::Leave) copyStrip(strip, arena_, *task_.handover);
    return;
  }
  const auto [first, count] = shares_.of(task);
  if (stage.kind == Stage::Kind::Convolve) {
    float* const scratch = scratch_.data() + thread * plan_->scratchFloats;
    records_[stage_].kernel->run(call_, flatAreas_.computed().subspan(first, count), scratch);
  } else if (stage.kind == Stage::Kind::Repeat) {
    for (const RepeatedCell& cell : flatAreas_.repeated().subspan(first, count))
      copyCell(call_.epilogue, cell);
  } else {
    for (int row = first; row < first + count; ++row)
      workOnRow(stage, {row / rows_.height, row % rows_.height});
  }
}

void Engine::workOnRow(const Stage& stage, RowIndex row) {
  switch (stage.kind) {
    case Stage::Kind::Import:
      return interleaveRow(task_.input.data(), rows_, row);
    case Stage::Kind::SumRows:
      return sumRow(rows_, row, sums_.data() + (row.image * rows_.height + row.y) * rows_.pixelStride());
    case Stage::Kind::Average:
      return average(*stage.layer);
    case Stage::Kind::ThawGate:
      return interleaveRow(&task_.gates[stage.gateOffset], rows_, row);
    case Stage::Kind::Export:
      return deinterleaveRow(rows_, task_.output.data(), row);
    case Stage::Kind::ExportGate:
      return deinterleaveRow(rows_, &task_.output[stage.gateOffset], row);
    default:
      return runRow(program_->operationOf(*stage.layer), *stage.layer, arena_, row);
  }
}

// Rows are added in their own order, whichever threads summed them, so the result never varies.
void Engine::average(const Layer& layer) {
  const FeatureMap input = arena_.map(layer.inputs[0]);
  const int rows = plan_->batchOf(layer.inputs[0].value) * input.height;
  float* const means = arena_.map(layer.result).data;
  sumRow(FeatureMap::dense(sums_.data(), 1, rows, input.channels), {}, means);
  const auto pixels = static_cast<float>(rows) * static_cast<float>(input.width);
  for (int channel = 0; channel < input.pixelStride(); ++channel) means[channel] /= pixels;
}

void Engine::warmUp(const Network& network) {
  const Measures& measures = network.measures();
  const int delivered = roundUp(32, measures.multiple);
  const int side = delivered + 2 * measures.context;
  const int outputSide = (delivered + 2 * measures.margin) * measures.scale;
  // Half flat and half not, to run both paths.
  std::vector<float> input(static_cast<std::size_t>(measures.channels) * side * side);
  for (int index = 0; index < std::ssize(input); ++index) {
    input[index] = index / side % side < side / 2 ? 1 : static_cast<float>(index % 7) / 7;
  }
  std::vector<float> output(static_cast<std::size_t>(measures.channels) * outputSide * outputSide);
  start(network, {Gates::Live, 1, side, side, input, {}, output});
  while (!advance(1000)) {
  }

  constexpr std::size_t kPageFloats = 1024;
  constexpr std::size_t kTaskFloats = 256 * kPageFloats;
  pool_.forEach(static_cast<int>(memory_.size() / kTaskFloats), [&](int task) {
    float* const first = memory_.data() + task * kTaskFloats;
    for (std::size_t index = 0; index < kTaskFloats; index += kPageFloats) first[index] = 0;
  });
}

Statistics Engine::statistics() const {
  Statistics statistics{multiplyAdds_, {}};
  LayerStatistics rest{"all else"};
  for (const StageRecord& record : records_) {
    if (record.kernel == nullptr) {
      rest.milliseconds += record.milliseconds;
    } else {
      statistics.layers.push_back({nameOf(record.filter, record.kernel), record.milliseconds,
                                   record.multiplyAdds, record.directMultiplyAdds});
    }
  }
  statistics.layers.push_back(rest);
  return statistics;
}

}  // namespace kakudai
