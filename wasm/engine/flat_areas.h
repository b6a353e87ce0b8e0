#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "kernels/convolution.h"
#include "schedule/receptive_field.h"
#include "schedule/schedule.h"

namespace kakudai {

// A cell that equals an earlier one.
struct RepeatedCell {
  Cell cell;
  Cell original;
};

// Two cells of a layer are equal if each sees one colour only, the same, and they are a whole number of
// periods apart. So one is computed and the others are copied, which gives exactly what computing them would.
class FlatAreas {
 public:
  // Allocates for a tile. Nothing in it counts as flat until `survey` has run.
  void reset(const Schedule& schedule, std::size_t mostCells);
  // The input is [image][channel][y][x] and must outlive the tile.
  void survey(std::span<const float> input);

  // Splits one convolution's cells into those to compute and those to copy. Its output starts at `origin` of
  // the field.
  void sortCells(const Epilogue& epilogue, int batch, Offset origin, const ReceptiveField& field);
  [[nodiscard]] std::span<const Cell> computed() const { return computed_; }
  [[nodiscard]] std::span<const RepeatedCell> repeated() const { return repeated_; }

 private:
  using Colour = std::array<float, 3>;

  struct Original {
    Colour colour{};
    int phase = -1;
    Cell cell;
  };

  [[nodiscard]] Colour colourAt(int image, int y, int x) const;
  [[nodiscard]] std::optional<Colour> colourOver(int image, Reach rows, Reach columns) const;
  std::optional<Cell> findOriginal(const Epilogue& epilogue, const Cell& cell, Offset origin,
                                   const ReceptiveField& field);

  int batch_ = 0;
  Size size_;
  int channels_ = 0;
  std::span<const float> input_;
  // For each pixel, the side of the largest square of one colour that has it at the bottom right.
  std::vector<std::uint8_t> squares_;
  int largestSquare_ = 0;
  // A hash table that forgets on collision, which only costs one more computed cell.
  std::array<Original, 256> originals_;
  std::vector<Cell> computed_;
  std::vector<RepeatedCell> repeated_;
};

void copyCell(const Epilogue& epilogue, const RepeatedCell& repeated);

}  // namespace kakudai
