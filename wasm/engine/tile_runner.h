#pragma once

#include <cstddef>

#include "engine/handover.h"
#include "engine/pool.h"
#include "engine/workspace.h"

namespace kakudai {

// Runs a tile layer by layer. The threads of its pool share each layer's work.
class TileRunner {
 public:
  explicit TileRunner(Pool& pool) : pool_(pool) {}
  TileRunner(const TileRunner&) = delete;
  TileRunner& operator=(const TileRunner&) = delete;
  ~TileRunner() { stop(); }

  [[nodiscard]] TileShape shapeOf(const Inference& inference) const { return halos_.shapeOf(inference); }
  void reserveForLargestTile(const Geometry& geometry, const Plan& plan);
  // The plan must be for `shapeOf(inference)`. The other methods are as the Engine's.
  void start(const Network& network, const Plan& plan, Inference& inference);
  void stop();
  bool advance(double milliseconds);
  [[nodiscard]] double progress() const;
  void freeHalos();
  void touchArena();
  [[nodiscard]] const Profiler& profiler() const { return workspace_.profiler; }

 private:
  void openStage();
  void work(int task, int thread);

  Pool& pool_;
  Pool::Task work_ = [this](int task, int thread) { work(task, thread); };
  Buffer memory_;
  HaloCache halos_;
  Workspace workspace_;  // it has a plan while an inference is in hand

  // The stage in hand.
  std::size_t stage_ = 0;
  int stageTasks_ = 0;
  Clock::time_point openedAt_;
};

}  // namespace kakudai
