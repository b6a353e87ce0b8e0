#include "engine/layers/layer.h"
#include "engine/layers/shared/row_stage.h"
#include "kernels/planes.h"

namespace kakudai {
namespace {

// Copies the input into the arena. Its first task looks for flat areas, which takes longer than any copying.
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

}  // namespace kakudai
