#pragma once

#include <vector>

#include "image/pixel_vectors.h"
#include "workers.h"

namespace kakudai {

// How far a network has moved the broad colours of a band of its result from those of plain resampling. It is
// measured in square cells, and averaged only among cells of similar colour, so no shift crosses an edge.
class ColourShift {
 public:
  // In cells: how far the band must reach beyond a pixel for its correction to be the whole picture's.
  static constexpr int kReach = 11;

  // Both bands start at a cell's corner. With `weighsByAlpha`, what is clear does not count.
  ColourShift(const Rows& result, const Rows& plain, int cellSide, bool weighsByAlpha, Workers& workers);

  // The result's pixel at this place in the band, with the shift taken back.
  [[nodiscard]] FourFloats corrected(int y, int x, FourFloats result, FourFloats plain) const;

 private:
  struct Cell {
    FourFloats result{};
    FourFloats plain{};
    // The correction times a weight, and that weight in alpha's place.
    FourFloats shift{};
    FourFloats alongRow{};
    // 1 where the source has nothing for the network to sharpen.
    float flatness = 0;
  };

  // The nearest cell, for a place beyond the band.
  [[nodiscard]] const Cell& at(int row, int column) const;
  void measure(int row, int column, bool weighsByAlpha);
  [[nodiscard]] FourFloats sumAlong(int row, int column, int down, int right,
                                    FourFloats Cell::* member) const;

  int side_;
  Size size_;
  std::vector<Cell> cells_;
};

}  // namespace kakudai
