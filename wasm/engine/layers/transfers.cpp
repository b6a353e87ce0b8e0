#include "engine/layers/transfers.h"

#include "engine/layers/row_stage.h"
#include "kernels/rearrange.h"

namespace kakudai {
namespace {

// Also surveys the flat areas. That is its longest task, so it goes first.
class InputStage : public RowStage {
 public:
  explicit InputStage(Rect part)
      : RowStage({}, part, [part](const Workspace& workspace, const FeatureMap& map, RowIndex row) {
          const Inference& inference = *workspace.inference;
          interleaveRow(inference.input.data(), {inference.size.height, inference.size.width},
                        {part.y, part.x}, map, row);
        }) {}

  int prepare(Workspace& workspace) override { return 1 + RowStage::prepare(workspace); }

  void run(Workspace& workspace, int task, int thread) const override {
    if (task > 0) return RowStage::run(workspace, task - 1, thread);
    if (workspace.inference->skipsFlatAreas) workspace.flatAreas.survey(workspace.inference->input);
  }
};

class InputLayer : public Layer {
 public:
  [[nodiscard]] Stages makeStages(const Schedule& schedule) const override {
    return listStages(std::make_unique<InputStage>(schedule.regions[0].computed()));
  }
};

}  // namespace

std::unique_ptr<Layer> makeLayer(const Input& /*input*/, const LayerSource& /*source*/) {
  return std::make_unique<InputLayer>();
}

Stages loadGate(ValueId gate, int offset) {
  return listStages(std::make_unique<RowStage>(
      Operand{gate}, Rect{}, [offset](const Workspace& workspace, const FeatureMap& map, RowIndex row) {
        interleaveRow(&workspace.inference->gates[offset], {1, 1}, {}, map, row);
      }));
}

Stages storeOutput(const Operand& operand, Rect part, int offset) {
  return listStages(std::make_unique<RowStage>(
      operand, part, [offset](const Workspace& workspace, const FeatureMap& map, RowIndex row) {
        deinterleaveRow(map, &workspace.inference->output[offset], row);
      }));
}

}  // namespace kakudai
