#pragma once

#include <algorithm>
#include <vector>

#include "schedule/network.h"

namespace kakudai {

// What a tile does with one value along one axis, in that value's pixels. Bounds may be below 0.
struct Extent {
  int start = 0;  // from here on it is read,
  int fresh = 0;  // from here on computed, as the neighbour before has handed over the rest,
  int kept = 1;   // and from here on left for the neighbour after.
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

// For each value, as little as gives the output's part. So every layer of a tile runs ahead of it by just the
// reach of the layers that follow, and the next tile goes on from there. `steps` are those that are computed.
std::vector<Region> findRegions(const Network& network, const std::vector<const Step*>& steps, Shapes shapes,
                                Demand down, Demand across);

}  // namespace kakudai
