#pragma once

#include <cstddef>

#include "engine/handover.h"
#include "engine/packed_network.h"
#include "engine/pool.h"
#include "engine/workspace.h"

namespace kakudai {

// Runs one inference at a time on the pool, in slices, so that its caller stays able to cancel.
class Engine {
 public:
  explicit Engine(Pool& pool) : pool_(pool) {}
  Engine(const Engine&) = delete;
  Engine& operator=(const Engine&) = delete;
  ~Engine() { stop(); }

  // Stops any unfinished inference. The other threads work on between slices, so both arguments must last
  // until this one is complete or stopped.
  void start(PackedNetwork& packed, Inference& inference);
  void stop();
  // Works for about that long, without allocating. True when the output is complete.
  bool advance(double milliseconds);
  [[nodiscard]] double progress() const;
  // For the end of a job. It does nothing while a tile that hands over is running.
  void freeHalos();

  // Writes to each page of the arena, so that the system maps them all.
  void touchArena();
  [[nodiscard]] Statistics statistics() const { return workspace_.profiler.statistics(); }

 private:
  void reserveArena(const Geometry& geometry, std::size_t floats);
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
