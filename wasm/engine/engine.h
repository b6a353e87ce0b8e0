#pragma once

#include "engine/depth_first_runner.h"
#include "engine/packed_network.h"
#include "engine/tile_runner.h"

namespace kakudai {

// Runs one inference at a time on the pool, in slices, so that its caller stays able to cancel.
class Engine {
 public:
  explicit Engine(Pool& pool) : byLayers_(pool), depthFirst_(pool) {}

  // Stops any unfinished inference. The other threads work on between slices, so both arguments must last
  // until this one is complete or stopped.
  void start(PackedNetwork& packed, Inference& inference);
  void stop();
  // Works for about that long. True when the output is complete.
  bool advance(double milliseconds) {
    return isDepthFirst_ ? depthFirst_.advance(milliseconds) : byLayers_.advance(milliseconds);
  }
  [[nodiscard]] double progress() const {
    return isDepthFirst_ ? depthFirst_.progress() : byLayers_.progress();
  }
  // For the end of a job. It does nothing while a tile that hands over is running.
  void freeHalos() { byLayers_.freeHalos(); }

  // Writes to each page of the arena, so that the system maps them all.
  void touchArena() { byLayers_.touchArena(); }
  [[nodiscard]] Statistics statistics() const;

 private:
  TileRunner byLayers_;
  DepthFirstRunner depthFirst_;
  bool isDepthFirst_ = false;
};

}  // namespace kakudai
