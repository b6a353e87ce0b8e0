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
  ValueId value = 0;
  int top = 0;
  int left = 0;
  int rows = 0;
  int columns = 0;
  std::size_t offset = 0;  // in the handover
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

  bool handsOver = false;
  std::size_t handoverFloats = 0;
  std::vector<int> firstFresh;  // by value: where its cells start after a handover
};

// `layers` has one for each of the network's steps.
Plan makePlan(const Network& network, const Layers& layers, const TileShape& tile);

}  // namespace kakudai
