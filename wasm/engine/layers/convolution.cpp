// Convolutions and transposed ones, with what is fused into them.
#include "engine/layers/packed_filter.h"
#include "engine/layers/row_stage.h"
#include "engine/layers/slopes.h"

namespace kakudai {
namespace {

class ConvolutionLayer : public Layer {
 public:
  ConvolutionLayer(PackedFilter packed, const LayerSource& source)
      : step(source.step),
        filter(std::move(packed)),
        slopes_(step.activation
                    ? packSlopes(std::get<Activation>(source.graph.nodes[*step.activation].operation),
                                 source.channels)
                    : std::vector<float>(filter.bias.size())),
        ones_(std::max(filter.shape.inputs, filter.shape.columns), 1) {}

  [[nodiscard]] Stages makeStages(const Schedule& schedule) const override;
  [[nodiscard]] bool takesHandover() const override { return true; }
  [[nodiscard]] std::size_t bytes() const override { return filter.weights.size() * sizeof(float); }

  [[nodiscard]] ConvolutionCall callIn(const Arena& arena) const {
    const auto gainOf = [&](const Operand& operand) -> const float* {
      return operand.gain ? arena.map(*operand.gain).data : ones_.data();
    };
    Epilogue epilogue{arena.map(step.result), filter.spread, filter.shift, filter.bias.data(),
                      slopes_.data()};
    if (step.residual) {
      epilogue.residualMode = step.residualFirst ? Residual::BeforeActivation : Residual::AfterActivation;
      epilogue.residual = arena.map(*step.residual);
      epilogue.residualGain = gainOf(*step.residual);
    }
    return {filter.shape, filter.weights.data(), arena.map(step.inputs[0]), gainOf(step.inputs[0]), epilogue};
  }

  const Step& step;
  const PackedFilter filter;

 private:
  std::vector<float> slopes_;
  std::vector<float> ones_;  // the gain of an operand that has none
};

// The cells that have to be computed.
class ConvolveStage : public Stage {
 public:
  ConvolveStage(const ConvolutionLayer& layer, std::size_t cells)
      : layer_(layer), kernel_(*layer.filter.kernel), mostCells_(cells) {}

  [[nodiscard]] StageNeeds needs() const override {
    return {multiplyAddsFor(mostCells_), kernel_.scratchSize(layer_.filter.shape), 0, mostCells_};
  }

  int prepare(Workspace& workspace) override {
    const Plan& plan = *workspace.plan;
    const ValueId result = layer_.step.result;
    const int batch = plan.schedule.batchOf(result);
    call_ = layer_.callIn(workspace.arena);
    workspace.flatAreas.sortCells(call_.epilogue, batch, workspace.continues ? plan.firstFresh[result] : 0,
                                  plan.fields[result]);
    const std::size_t cells = workspace.flatAreas.computed().size();
    cells_ = {static_cast<int>(cells), kernel_.cellsPerCall(call_.shape)};

    const FeatureMap& output = call_.epilogue.output;
    const int side = call_.shape.kernel;
    workspace.profiler.count(
        {kernel_.name, side, call_.shape.inputs, call_.shape.columns, multiplyAddsFor(cells),
         1.0 * batch * output.channels * output.height * output.width * call_.input.channels * side * side});
    return cells_.tasks();
  }

  void run(Workspace& workspace, int task, int thread) const override {
    const auto [first, count] = cells_.of(task);
    kernel_.run(call_, workspace.flatAreas.computed().subspan(first, count), workspace.scratchOf(thread));
  }

 private:
  [[nodiscard]] double multiplyAddsFor(std::size_t cells) const {
    return static_cast<double>(cells) * static_cast<double>(kernel_.multiplyAddsPerCell(layer_.filter.shape));
  }

  const ConvolutionLayer& layer_;
  const ConvolutionKernel& kernel_;
  std::size_t mostCells_;
  ConvolutionCall call_;
  Partition cells_;
};

// The flat cells, copied from those.
class RepeatStage : public Stage {
 public:
  explicit RepeatStage(const ConvolutionLayer& layer) : layer_(layer) {}

  int prepare(Workspace& workspace) override {
    epilogue_ = layer_.callIn(workspace.arena).epilogue;
    cells_ = {static_cast<int>(workspace.flatAreas.repeated().size()),
              divideUp(kFloatsPerTask, kCell * kCell * layer_.filter.shape.columns)};
    return cells_.tasks();
  }

  void run(Workspace& workspace, int task, int /*thread*/) const override {
    const auto [first, count] = cells_.of(task);
    for (const RepeatedCell& cell : workspace.flatAreas.repeated().subspan(first, count)) {
      copyCell(epilogue_, cell);
    }
  }

 private:
  const ConvolutionLayer& layer_;
  Epilogue epilogue_;
  Partition cells_;
};

Stages ConvolutionLayer::makeStages(const Schedule& schedule) const {
  const Shape& shape = schedule.shapes[step.result];
  const auto across = [&](int length) { return divideUp(length + filter.shift, kCell * filter.spread); };
  const std::size_t cells = schedule.batchOf(step.result) * across(shape.height) * across(shape.width);
  return listStages(std::make_unique<ConvolveStage>(*this, cells), std::make_unique<RepeatStage>(*this));
}

bool needsDirectKernel(const LayerSource& source) {
  return takesGain(source.graph.nodes[source.step.node].operation);
}

}  // namespace

std::unique_ptr<Layer> makeLayer(const Convolution& filter, const LayerSource& source) {
  return std::make_unique<ConvolutionLayer>(packFilter(filter, needsDirectKernel(source), source.workers),
                                            source);
}

std::unique_ptr<Layer> makeLayer(const Deconvolution& filter, const LayerSource& source) {
  return std::make_unique<ConvolutionLayer>(packFilter(filter, needsDirectKernel(source), source.workers),
                                            source);
}

}  // namespace kakudai
