#pragma once

#include <algorithm>
#include <vector>

#include "schedule/network.h"

namespace kakudai {

// What a tile does with one value along one axis, in that value's pixels. It stores [start, end). The
// previous tile hands over [start, fresh), this tile computes [fresh, end), and it leaves [kept, end) for the
// next. Bounds may be below 0.
struct Extent {
  int start = 0;
  int fresh = 0;
  int kept = 1;
  int end = 1;
};

struct Region {
  Extent rows;
  Extent columns;

  [[nodiscard]] Rect stored() const { return from(columns.start, rows.start); }
  [[nodiscard]] Rect computed() const { return from(columns.fresh, rows.fresh); }

 private:
  [[nodiscard]] Rect from(int left, int top) const {
    const int x = std::max(left, 0);
    const int y = std::max(top, 0);
    return {x, y, std::max(columns.end - x, 0), std::max(rows.end - y, 0)};
  }
};

// What is asked of a tile along one axis, in the output's pixels.
struct Demand {
  int start = 0;
  int end = 0;
  bool takes = false;
  bool leaves = false;

  bool operator==(const Demand&) const = default;
};

// The smallest region of each value that gives the wanted part of the output. A layer's region ends beyond
// that part by the context of the layers after it, and the next tile continues from that end. `steps` are
// those that are computed.
std::vector<Region> findRegions(const Network& network, const std::vector<const Step*>& steps, Shapes shapes,
                                Demand down, Demand across);

}  // namespace kakudai
