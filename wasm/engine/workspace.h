#pragma once

#include "engine/arena.h"
#include "engine/buffer.h"
#include "engine/flat_areas.h"
#include "engine/plan.h"
#include "engine/profiler.h"

namespace kakudai {

// What the stages of the current tile work on. Its buffers outlast the tile.
struct Workspace {
  const Plan* plan = nullptr;
  Inference* inference = nullptr;
  Arena arena;
  Buffer scratch;
  Buffer shared;  // passes from one stage of a layer to the next
  FlatAreas flatAreas;
  Profiler profiler;

  [[nodiscard]] float* scratchOf(int thread) const {
    return scratch.data() + thread * plan->needs.scratchFloats;
  }
};

}  // namespace kakudai
