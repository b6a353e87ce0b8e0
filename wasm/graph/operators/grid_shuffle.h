#pragma once

#include "graph/operators/operator.h"

namespace kakudai {

// Cuts a map into `side` × `side` parts, and gathers the pixels that have one place in their parts into a
// square. Attention in windows then spans the whole map.
struct GridShuffle {
  int side = 1;
  bool undoes = false;

  // Along an axis of this length, the pixel that is moved to `position`.
  [[nodiscard]] int sourceOf(int position, int length) const {
    const int run = undoes ? length / side : side;
    return position % run * (length / run) + position / run;
  }

  static Signature signature() { return {}; }
  static Numbers numbers() { return {}; }
  void check(Shapes /*inputs*/) const { checkFactor(side); }
  static Shape shape(Shapes inputs) { return inputs[0]; }
  [[nodiscard]] bool fits(Shapes inputs) const { return isWholeSquares(inputs[0], side); }
  [[nodiscard]] Window window() const { return wholeMap(side); }
  static double cost() { return 1; }

  bool operator==(const GridShuffle&) const = default;
};

}  // namespace kakudai
