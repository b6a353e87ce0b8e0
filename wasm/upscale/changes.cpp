#include "upscale/changes.h"

#include <algorithm>

namespace kakudai {
namespace {

// Each part costs a plan and small tiles, and joining is quadratic.
constexpr std::size_t kMostChanges = 32;

double costOf(Rect rect, int reach) { return (rect.width + 2.0 * reach) * (rect.height + 2.0 * reach); }

void addChange(std::vector<Rect>& changes, Rect rect, int reach) {
  const auto extraCost = [&](Rect other) {
    return costOf(rect.joined(other), reach) - costOf(rect, reach) - costOf(other, reach);
  };
  while (!changes.empty()) {
    const auto nearest = std::ranges::min_element(changes, {}, extraCost);
    if (extraCost(*nearest) > 0 && changes.size() < kMostChanges) break;
    rect = rect.joined(*nearest);
    changes.erase(nearest);
  }
  changes.push_back(rect);
}

}  // namespace

std::vector<Rect> findChanges(const Picture& before, const Picture& after, int reach) {
  constexpr int kCell = 16;
  const auto [width, height] = after.size();
  std::vector<Rect> changes;
  std::vector<Pixel> old(width);
  std::vector<Pixel> now(width);
  for (int top = 0; top < height; top += kCell) {
    std::vector<Rect> cells(width / kCell + 1);
    for (int y = top; y < std::min(top + kCell, height); ++y) {
      before.readRow(y, 0, width, old.data());
      after.readRow(y, 0, width, now.data());
      for (int x = 0; x < width; ++x) {
        if (old[x] != now[x]) cells[x / kCell] = cells[x / kCell].joined({x, y, 1, 1});
      }
    }
    for (const Rect cell : cells) {
      if (!cell.isEmpty()) addChange(changes, cell, reach);
    }
  }
  Rect all;
  double apart = 0;
  for (const Rect change : changes) {
    all = all.joined(change);
    apart += costOf(change, reach);
  }
  return changes.size() > 1 && costOf(all, reach) <= apart ? std::vector{all} : changes;
}

}  // namespace kakudai
