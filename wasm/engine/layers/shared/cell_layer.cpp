#include "engine/layers/shared/cell_layer.h"

#include "engine/layers/shared/row_stage.h"
#include "engine/layers/shared/slopes.h"

namespace kakudai {
namespace {

static_assert(kMostJoinedInputs == kMostInputs);

class PackStage : public Stage {
 public:
  explicit PackStage(const PackedFilter& filter) : filter_(filter) {}

  [[nodiscard]] StageNeeds needs() const override {
    return {.sharedFloats = filter_.kernel->packedSize(filter_.shape)};
  }
  int prepare(Workspace& /*workspace*/) override { return filter_.blocks(); }
  void run(Workspace& workspace, int task, int /*thread*/) const override {
    filter_.packBlock(task, workspace.shared.data());
  }

 private:
  const PackedFilter& filter_;
};

// The cells that have to be computed.
class ComputeStage : public Stage {
 public:
  ComputeStage(const CellLayer& layer, std::size_t cells)
      : layer_(layer), costs_(layer.costs()), mostCells_(cells) {}

  [[nodiscard]] StageNeeds needs() const override {
    return {costs_.cell.multiplyAdds * static_cast<double>(mostCells_), costs_.scratchFloats, 0, mostCells_};
  }

  int prepare(Workspace& workspace) override {
    const Plan& plan = *workspace.plan;
    const ValueId result = layer_.result();
    const Rect part = plan.schedule.regions[result].computed();
    call_ = layer_.callIn(workspace);
    workspace.flatAreas.sortCells(call_.epilogue, plan.schedule.batchOf(result), {part.y, part.x},
                                  plan.fields[result]);
    const auto cells = static_cast<int>(workspace.flatAreas.computed().size());
    cells_ = {cells, costs_.cellsPerCall};
    KernelWork work = costs_.cell;
    work.multiplyAdds *= cells;
    work.directMultiplyAdds *= cells;
    workspace.profiler.count(work);
    return cells_.tasks();
  }

  void run(Workspace& workspace, int task, int thread) const override {
    const auto [first, count] = cells_.of(task);
    layer_.run(call_, workspace.flatAreas.computed().subspan(first, count), workspace.scratchOf(thread));
  }

 private:
  const CellLayer& layer_;
  CellLayer::Costs costs_;
  std::size_t mostCells_;
  ConvolutionCall call_;
  Partition cells_;
};

// The flat cells, copied from those.
class RepeatStage : public Stage {
 public:
  explicit RepeatStage(const CellLayer& layer) : layer_(layer) {}

  int prepare(Workspace& workspace) override {
    epilogue_ = layer_.callIn(workspace).epilogue;
    cells_ = {static_cast<int>(workspace.flatAreas.repeated().size()),
              divideUp(kFloatsPerTask,
                       kCell * kCell * epilogue_.spread * epilogue_.spread * epilogue_.output.pixelStride())};
    return cells_.tasks();
  }

  void run(Workspace& workspace, int task, int /*thread*/) const override {
    const auto [first, count] = cells_.of(task);
    for (const RepeatedCell& cell : workspace.flatAreas.repeated().subspan(first, count)) {
      copyCell(epilogue_, cell);
    }
  }

 private:
  const CellLayer& layer_;
  Epilogue epilogue_;
  Partition cells_;
};

}  // namespace

CellLayer::CellLayer(const LayerSource& source)
    : step_(source.step),
      slopes_(step_.activation
                  ? packSlopes(std::get<Activation>(source.graph.nodes[*step_.activation].operation),
                               source.channels)
                  : std::vector<float>(roundUp(source.channels, kLanes))) {}

// Where a part starts within a group of pixels that are made together: an attention window, or those that one
// pixel is spread over.
Offset CellLayer::shiftOf(Rect part) const {
  return {(part.y + step_.window.shift) % step_.window.spread,
          (part.x + step_.window.shift) % step_.window.spread};
}

Stages CellLayer::makeStages(const Schedule& schedule) const {
  const Rect part = schedule.regions[step_.result].computed();
  const int side = kCell * last().spread;
  const std::size_t cells = schedule.batchOf(step_.result) * divideUp(part.height + shiftOf(part).y, side) *
                            divideUp(part.width + shiftOf(part).x, side);
  Stages stages =
      listStages(std::make_unique<ComputeStage>(*this, cells), std::make_unique<RepeatStage>(*this));
  if (!first().unpacked.empty()) stages.insert(stages.begin(), std::make_unique<PackStage>(first()));
  return stages;
}

ConvolutionCall CellLayer::callIn(const Workspace& workspace) const {
  static const std::vector<float> kOnes(bounds::channels, 1);
  const Arena& arena = workspace.arena;
  const auto channelScaleOf = [&](const Operand& operand) -> const float* {
    return operand.channelScale ? arena.map(*operand.channelScale).data : kOnes.data();
  };
  const Schedule& schedule = workspace.plan->schedule;
  const Rect part = schedule.regions[step_.result].computed();
  Epilogue epilogue{arena.map(step_.result, part), last().spread, shiftOf(part), last().bias.data(),
                    slopes_.data()};
  if (step_.residual) {
    epilogue.residualMode = step_.residualFirst ? Residual::BeforeActivation : Residual::AfterActivation;
    epilogue.residual = arena.map(*step_.residual, part);
    epilogue.residualScale = channelScaleOf(*step_.residual);
  }
  const Operand& input = step_.inputs[0];
  const Rect read = schedule.partRead(input, step_.window, part);
  const Offset pad{read.y - step_.window.firstTap(part.y), read.x - step_.window.firstTap(part.x)};
  ConvolutionCall call{.shape = first().shape,
                       .weights = first().unpacked.empty() ? first().weights.data() : workspace.shared.data(),
                       .inputCount = static_cast<int>(step_.inputs.size()),
                       .pad = pad,
                       .beyond = first().beyond,
                       .inputScale = channelScaleOf(input),
                       .epilogue = epilogue};
  std::ranges::transform(step_.inputs, call.inputs.begin(), [&](const Operand& operand) {
    return arena.map(operand, part.width * part.height > 0 ? read : Rect{});
  });
  return call;
}

}  // namespace kakudai
