#pragma once

#include <functional>
#include <utility>

#include "engine/partition.h"
#include "engine/workspace.h"
#include "kernels/feature_map.h"

namespace kakudai {

// Does something for each row of part of a map.
class RowStage : public Stage {
 public:
  using Work = std::function<void(const Workspace& workspace, const FeatureMap& map, RowIndex row)>;

  RowStage(const Operand& operand, Rect part, Work work, StageNeeds needs = {})
      : operand_(operand), part_(part), work_(std::move(work)), needs_(needs) {}

  [[nodiscard]] StageNeeds needs() const override { return needs_; }

  int prepare(Workspace& workspace) override {
    map_ = workspace.arena.map(operand_, part_);
    rows_ = {workspace.plan->schedule.batchOf(operand_.value) * map_.height,
             divideUp(kFloatsPerTask, std::max(map_.width, 1) * map_.pixelStride())};
    return rows_.tasks();
  }

  void run(Workspace& workspace, int task, int /*thread*/) const override {
    const auto [first, count] = rows_.of(task);
    for (int row = first; row < first + count; ++row) {
      work_(workspace, map_, {row / map_.height, row % map_.height});
    }
  }

 private:
  Operand operand_;
  Rect part_;
  Work work_;
  StageNeeds needs_;
  FeatureMap map_;
  Partition rows_;
};

template <typename... Each>
Stages listStages(std::unique_ptr<Each>... each) {
  Stages stages;
  (stages.push_back(std::move(each)), ...);
  return stages;
}

}  // namespace kakudai
