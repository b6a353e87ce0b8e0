#include "engine/layers/shared/row_layer.h"

#include "engine/layers/shared/row_stage.h"

namespace kakudai {
namespace {

Rect partRead(const RowCall& call, std::size_t input) {
  return call.workspace.plan->schedule.partRead(call.step.inputs[input], call.step.window, call.part);
}

class RowLayer : public Layer {
 public:
  RowLayer(const LayerSource& source, RowKernel kernel) : step_(source.step), kernel_(std::move(kernel)) {}

  [[nodiscard]] Stages makeStages(const Schedule& schedule) const override {
    const Rect part = schedule.regions[step_.result].computed();
    return listStages(std::make_unique<RowStage>(
        Operand{step_.result}, part,
        [this, part](const Workspace& workspace, const FeatureMap& output, RowIndex row) {
          kernel_({workspace, step_, part, output, row});
        }));
  }

 private:
  const Step& step_;
  RowKernel kernel_;
};

}  // namespace

FeatureMap RowCall::input(std::size_t index) const {
  return workspace.arena.map(step.inputs[index], partRead(*this, index));
}

Taps RowCall::taps() const {
  const Window& window = step.window;
  const Rect read = partRead(*this, 0);
  return {window.taps,
          window.stride,
          window.spread,
          {window.firstTap(part.y) - read.y, window.firstTap(part.x) - read.x},
          {(part.y + window.shift) % window.spread, (part.x + window.shift) % window.spread}};
}

std::unique_ptr<Layer> byRows(const LayerSource& source, RowKernel kernel) {
  return std::make_unique<RowLayer>(source, std::move(kernel));
}

}  // namespace kakudai
