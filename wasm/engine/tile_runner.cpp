#include "engine/tile_runner.h"

#include <algorithm>
#include <cmath>

#include "tile_limits.h"

namespace kakudai {

// Reserving for the network's largest tile at once keeps a growing arena from leaving holes in the
// heap.
void TileRunner::reserveForLargestTile(const Geometry& geometry, const Plan& plan) {
  const std::size_t floats = plan.schedule.arena.size;
  if (floats <= memory_.size()) return;
  const int bytesPerPixel = geometry.bytesPerPixel;
  try {
    memory_.reserve(std::max(floats, largestTileArea(bytesPerPixel) * (bytesPerPixel / sizeof(float))));
  } catch (const std::bad_alloc&) {
    memory_.reserve(floats);
  }
}

void TileRunner::start(const Network& network, const Plan& plan, Inference& inference) {
  checkTensors(inference, network, plan.schedule);
  memory_.reserve(plan.schedule.arena.size);
  workspace_.scratch.reserve(plan.needs.scratchFloats * pool_.threads());
  workspace_.shared.reserve(plan.needs.sharedFloats);
  workspace_.flatAreas.reset(plan.schedule, plan.needs.cells);
  workspace_.profiler.startTile(plan.stages.size());
  workspace_.arena = Arena(plan.schedule, memory_.data());
  halos_.startTile(plan, inference.place);
  workspace_.plan = &plan;
  workspace_.inference = &inference;
  stage_ = 0;
  openStage();
}

void TileRunner::stop() {
  if (workspace_.plan == nullptr) return;
  pool_.abandon();
  workspace_.plan = nullptr;
  // The stopped tile has written only part of its halos.
  halos_.clear();
}

void TileRunner::freeHalos() {
  const bool areInUse = workspace_.plan != nullptr &&
                        (workspace_.inference->place.handsAcross || workspace_.inference->place.handsDown);
  if (!areInUse) halos_.clear();
}

// A slice ends with a stage open, so that the other threads have work until the next.
bool TileRunner::advance(double milliseconds) {
  if (workspace_.plan == nullptr) return true;
  const auto deadline = deadlineIn(milliseconds);
  while (pool_.help(deadline)) {
    workspace_.profiler.endStage(Milliseconds(Clock::now() - openedAt_).count());
    if (++stage_ == workspace_.plan->stages.size()) {
      workspace_.plan = nullptr;
      return true;
    }
    openStage();
    if (openedAt_ >= deadline) break;
  }
  return false;
}

double TileRunner::progress() const {
  if (workspace_.plan == nullptr) return 1;
  const std::vector<PlannedStage>& stages = workspace_.plan->stages;
  return std::lerp(stage_ == 0 ? 0 : stages[stage_ - 1].progress, stages[stage_].progress, pool_.progress());
}

void TileRunner::openStage() {
  openedAt_ = Clock::now();
  const PlannedStage& planned = workspace_.plan->stages[stage_];
  stageTasks_ = planned.stage->prepare(workspace_);
  pool_.open(stageTasks_ + static_cast<int>(planned.strips.size()), work_);
}

void TileRunner::work(int task, int thread) {
  const PlannedStage& planned = workspace_.plan->stages[stage_];
  if (task < stageTasks_) return planned.stage->run(workspace_, task, thread);
  halos_.copy(planned.strips[task - stageTasks_], workspace_.arena);
}

void TileRunner::touchArena() {
  constexpr std::size_t kPageFloats = 1024;
  constexpr std::size_t kTaskFloats = 256 * kPageFloats;
  pool_.forEach(static_cast<int>(memory_.size() / kTaskFloats), [&](int task) {
    float* const first = memory_.data() + task * kTaskFloats;
    for (std::size_t index = 0; index < kTaskFloats; index += kPageFloats) first[index] = 0;
  });
}

}  // namespace kakudai
