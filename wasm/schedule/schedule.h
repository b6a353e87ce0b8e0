#pragma once

#include <cstdint>
#include <vector>

#include "inference.h"
#include "schedule/arena_layout.h"
#include "schedule/network.h"

namespace kakudai {

struct TileShape {
  GateMode gateMode = GateMode::Live;
  int batch = 1;
  Size size;

  bool operator==(const TileShape&) const = default;
};

// How a back end stores maps. Both are counted in values, whatever their type.
struct MapLayout {
  int channelMultiple = 1;
  int alignment = 1;
};

struct Instruction {
  enum class Kind : std::uint8_t {
    Compute,     // runs the step
    LoadGate,    // takes the step's result from the caller's frozen gates
    StoreGate,   // hands the step's result to the caller
    StoreOutput  // hands the network's output to the caller; it has no step
  };
  Kind kind = Kind::Compute;
  int step = 0;        // among the network's
  int gateOffset = 0;  // among the caller's gates
};

// What any back end does for a tile of one shape: the fused steps that it needs, and where their results lie.
struct Schedule {
  TileShape tile;
  std::vector<Instruction> instructions;
  // Both are indexed by value. A value is in the arena from its instruction through the last that reads it.
  std::vector<Shape> shapes;
  ArenaLayout arena;

  [[nodiscard]] int batchOf(ValueId value) const { return shapes[value].spatial ? tile.batch : 1; }
};

Schedule makeSchedule(const Network& network, const TileShape& tile, MapLayout layout);

}  // namespace kakudai
