#pragma once

#include <functional>
#include <vector>

#include "upscale/tile.h"
#include "workers.h"

namespace kakudai {

// The most pixels that one step hands on, so that a job can be cancelled between any two.
constexpr int kPixelsPerStep = 1 << 20;

// A tile's place along one axis, in output pixels, and how much of each end it shares with a neighbour.
struct Placement {
  Span span;
  int rampIn = 0;
  int rampOut = 0;
  // The ramps start slowly, for tiles with no margin, whose outermost pixels have seen padding.
  bool eases = false;
};

// Told of each finished rectangle, counted from the corner of the pass's output.
using TileListener = std::function<void(int x, int y, const Rows& pixels)>;

// The output rows under the current row of tiles.
class Band {
 public:
  explicit Band(Rect output) : output_(output), top_(output.y), finished_(output.y) {}

  // Tiles must come row by row, from left to right.
  void paste(const Tile& tile, const Placement& across, const Placement& down, Workers& workers,
             const TileListener& listener);
  // No later tile reaches above this row.
  void finishAbove(int row);

  [[nodiscard]] bool hasFinishedRows() const { return top_ + written_ < finished_; }
  void writeSome(RowSink& sink);

 private:
  Pixel* at(int y, int x) {
    return &pixels_[static_cast<std::size_t>(y - top_) * output_.width + (x - output_.x)];
  }

  Rect output_;
  int top_;
  int finished_;
  int written_ = 0;
  std::vector<Pixel> pixels_;
};

}  // namespace kakudai
