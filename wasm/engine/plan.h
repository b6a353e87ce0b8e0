#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "engine/arena_layout.h"
#include "engine/program.h"
#include "engine/receptive_field.h"
#include "graph/shapes.h"

namespace kakudai {

enum class Gates : std::uint8_t {
  Live,    // computed from this very input
  Frozen,  // given by the caller
  Sample,  // computed and handed to the caller, in place of a picture
};

struct TileShape {
  Gates mode = Gates::Live;
  int batch = 1;
  int height = 0;
  int width = 0;
  bool handsOver = false;

  bool operator==(const TileShape&) const = default;
};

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

// Tasks that may run side by side. A stage starts when the one before it has ended.
struct Stage {
  enum class Kind : std::uint8_t {
    Import,     // the caller's input into the arena
    Convolve,   // the cells that have to be computed
    Repeat,     // the flat cells, copied from those
    SumRows,    // the first half of a global average
    Average,    // its second half
    MapRows,    // any other operation
    ThawGate,   // a frozen gate into the arena
    Export,     // the output to the caller
    ExportGate  // a sampled gate to the caller
  };
  Kind kind = Kind::Import;
  const Layer* layer = nullptr;
  int gateOffset = 0;
  // The share of the tile's work that is done when the stage ends.
  double progress = 0;
  // Where a convolution's cells start after a handover.
  int firstFresh = 0;
  std::vector<Strip> strips;
};

// All that can be known of a tile before its pixels are.
struct Plan {
  TileShape shape;
  std::vector<Stage> stages;
  // These three are indexed by value.
  std::vector<Shape> shapes;
  std::vector<ReceptiveField> fields;
  ArenaLayout arena;              // in floats
  std::size_t scratchFloats = 0;  // for each thread
  std::size_t sumFloats = 0;
  std::size_t handoverFloats = 0;
  std::size_t mostCells = 0;

  [[nodiscard]] int batchOf(ValueId value) const { return shapes[value].spatial ? shape.batch : 1; }
};

Plan makePlan(const Program& program, const TileShape& shape);

}  // namespace kakudai
