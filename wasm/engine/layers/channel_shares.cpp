#include "engine/layers/layer.h"
#include "engine/layers/shared/row_stage.h"
#include "kernels/channel_attention.h"

namespace kakudai {
namespace {

static_assert(ChannelHeads::kLargestDepth <= ChannelProducts::kLargestDepth);

// A task is one head at one place, so no result depends on the threads.
class SharesStage : public Stage {
 public:
  SharesStage(const ChannelShares& op, const Step& step) : op_(op), step_(step) {}

  int prepare(Workspace& /*workspace*/) override { return op_.side * op_.side * op_.heads(); }

  void run(Workspace& workspace, int task, int /*thread*/) const override {
    const Schedule& schedule = workspace.plan->schedule;
    const FeatureMap input = workspace.arena.map(step_.inputs[0], schedule.allOf(step_.inputs[0]));
    const int head = task % op_.heads();
    const int place = task / op_.heads();
    ChannelProducts products(op_.depth, op_.channels());
    for (int image = 0; image < schedule.tile.batch; ++image) {
      for (int y = place / op_.side; y < input.height; y += op_.side) {
        products.add({input.at(image, y, place % op_.side) + head * op_.depth, input.width / op_.side,
                      op_.side * input.pixelStride()});
      }
    }
    products.writeShares(op_.keys, op_.temperatures[head],
                         workspace.arena.map(step_.result).data + task * op_.depth * op_.depth);
  }

 private:
  const ChannelShares& op_;
  const Step& step_;
};

class SharesLayer : public Layer {
 public:
  SharesLayer(const ChannelShares& op, const Step& step) : op_(op), step_(step) {}

  [[nodiscard]] Stages makeStages(const Schedule& /*schedule*/) const override {
    return listStages(std::make_unique<SharesStage>(op_, step_));
  }

 private:
  const ChannelShares& op_;
  const Step& step_;
};

}  // namespace

std::unique_ptr<Layer> makeLayer(const ChannelShares& op, const LayerSource& source) {
  return std::make_unique<SharesLayer>(op, source.step);
}

}  // namespace kakudai
