#pragma once

#include <cstdint>
#include <vector>

#include "inference.h"
#include "schedule/arena_layout.h"
#include "schedule/regions.h"

namespace kakudai {

struct TileShape {
  GateMode gateMode = GateMode::Live;
  int batch = 1;
  Size size;
  Demand down;
  Demand across;

  // With no handover.
  static TileShape of(const Inference& inference) {
    const Rect& wanted = inference.wanted;
    return {inference.gateMode,
            inference.batch,
            inference.size,
            {wanted.y, wanted.bottom()},
            {wanted.x, wanted.right()}};
  }

  [[nodiscard]] Rect wanted() const {
    return {across.start, down.start, across.end - across.start, down.end - down.start};
  }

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
  // All three are indexed by value. The arena holds a value's stored region from the instruction that makes
  // it through the last that reads it.
  std::vector<Shape> shapes;
  std::vector<Region> regions;
  ArenaLayout arena;

  [[nodiscard]] int batchOf(ValueId value) const { return shapes[value].spatial ? tile.batch : 1; }
  [[nodiscard]] Rect allOf(const Operand& operand) const;
  // The part of an operand that a window reads for a part of its result.
  [[nodiscard]] Rect partRead(const Operand& operand, const Window& window, Rect result) const;
};

Schedule makeSchedule(const Network& network, const TileShape& tile, MapLayout layout);

// Throws unless its tensors have the sizes that the schedule reads and writes.
void checkTensors(const Inference& inference, const Network& network, const Schedule& schedule);

}  // namespace kakudai
