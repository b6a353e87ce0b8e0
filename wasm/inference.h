#pragma once

#include <cstdint>
#include <vector>

#include "geometry.h"

// What passes between a job and a back end.
namespace kakudai {

enum class GateMode : std::uint8_t {
  Live,    // computed from this very input
  Frozen,  // given by the caller
  Sample,  // computed over the batch and handed to the caller, in place of a picture
};

// What a back end can do beyond running a tile with frozen gates. A job asks for nothing else.
struct Abilities {
  bool gates = false;  // it can sample them
  // The most memory for a small picture in one piece that finds its own gates, as `bytesPerPixel` counts it.
  int wholeBytes = 0;
  // Neighbouring tiles both need the values near their border: the halo. With these, a back end keeps the
  // halo that a tile has computed for the next tile to the right, or for the one below.
  bool handsAcross = false;
  bool handsDown = false;
  bool flatAreas = false;
};

// Where a tile lies among others with the same network and frozen gates. Tiles are handed out row by row,
// though one back end may get only some of them. The default is a tile without neighbours.
struct GridPlace {
  int grid = 0;  // no two grids have the same number
  int column = 0;
  int row = 0;
  int columns = 1;
  int rows = 1;
  // Along which axes the back end may hand halos on.
  bool handsAcross = false;
  bool handsDown = false;
  int inferencesPerTile = 1;  // in all grids of the pass: colour and alpha, and each turn of TTA

  [[nodiscard]] bool leavesAcross() const { return handsAcross && column + 1 < columns; }
  [[nodiscard]] bool leavesDown() const { return handsDown && row + 1 < rows; }
  [[nodiscard]] bool isLeftOf(const GridPlace& other) const {
    return grid == other.grid && row == other.row && column + 1 == other.column;
  }
};

// One run of a network. Tensors are [batch][channels][height][width], in 0..1.
struct Inference {
  int network = 0;  // the caller's own number
  GateMode gateMode = GateMode::Live;
  int batch = 1;
  int channels = 3;
  Size size;
  std::vector<float> input;
  std::vector<float> gates;
  // The part of the network's result that `output` holds, which has its size already.
  Rect wanted;
  std::vector<float> output;

  GridPlace place;
  // Equal areas of one colour may be computed once.
  bool skipsFlatAreas = false;
  // The output is only rounded to 8 bits, so a back end may deliver it in steps of a third of a level.
  bool endsIn8Bits = false;

  void wantAll(const Geometry& geometry) {
    const Size all = geometry.outputFor(size);
    wanted = {0, 0, all.width, all.height};
  }

  void allocateOutput(const Geometry& geometry) {
    output.resize(gateMode == GateMode::Sample
                      ? geometry.gateChannels
                      : static_cast<std::size_t>(batch) * channels * wanted.height * wanted.width);
  }
};

}  // namespace kakudai
