#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "engine/layers/layer.h"
#include "schedule/receptive_field.h"

namespace kakudai {

// Part of a map that passes between neighbouring tiles: one task's copying.
struct Strip {
  enum class Way : std::uint8_t { Take, Leave };
  Way way = Way::Take;
  bool down = false;  // and not across
  ValueId value = 0;
  Rect part;
  // In the handover. Pixels before the map's start have their places there, as the other tile may have them.
  std::size_t offset = 0;
  std::size_t rowStride = 0;
};

struct PlannedStage {
  std::unique_ptr<Stage> stage;
  // The share of the tile's work that is done when the stage ends.
  double progress = 0;
  // Copied beside the stage's own tasks.
  std::vector<Strip> strips;
};

// A schedule as stages for the engine: all that can be known of a tile before its pixels are.
struct Plan {
  Schedule schedule;
  std::vector<PlannedStage> stages;
  std::vector<std::size_t> firstStages;  // of each instruction
  StageNeeds needs;                      // the most of any stage
  std::vector<ReceptiveField> fields;    // by value

  // By value, the floats that it needs in each handover.
  std::vector<std::size_t> acrossFloats;
  std::vector<std::size_t> downFloats;
};

// `layers` has one for each of the network's steps.
Plan makePlan(const Network& network, const Layers& layers, const TileShape& tile);

}  // namespace kakudai
