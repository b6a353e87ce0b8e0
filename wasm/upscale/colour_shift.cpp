#include "upscale/colour_shift.h"

#include <algorithm>
#include <cmath>

#include "rounding.h"

namespace kakudai {
namespace {

constexpr float kOneLevel = kFull / 255.0F;
// In cells, of the mean and of the test for flatness.
constexpr int kMeanRadius = 8;
constexpr int kFlatRadius = 1;
static_assert(ColourShift::kReach >= kMeanRadius + kFlatRadius + 2);

// In levels.
float largestDifference(FourFloats first, FourFloats second) {
  const FourFloats difference = first - second;
  return std::max({std::abs(difference[0]), std::abs(difference[1]), std::abs(difference[2])}) / kOneLevel;
}

// Near 1 for a texture's colours, and near 0 across an edge.
float likeness(FourFloats first, FourFloats second) {
  constexpr float kEdge = 32 * kOneLevel;
  const FourFloats difference = (first - second) * (1 / kEdge);
  const FourFloats squares = difference * difference;
  const float falling = 1 / (1 + (squares[0] + squares[1] + squares[2]) / 3);
  return falling * falling;
}

}  // namespace

ColourShift::ColourShift(const Rows& result, const Rows& plain, int cellSide, bool weighsByAlpha,
                         Workers& workers)
    : side_(cellSide),
      size_{divideUp(result.width, side_), divideUp(result.count, side_)},
      cells_(static_cast<std::size_t>(size_.width) * size_.height) {
  const auto forEachCell = [&](const auto& work) {
    workers.forEach(size_.height, [&](int row) {
      for (int column = 0; column < size_.width; ++column)
        work(row, column, cells_[row * size_.width + column]);
    });
  };
  forEachCell([&](int row, int column, Cell& cell) {
    const Rect own =
        Rect{column * side_, row * side_, side_, side_}.within({0, 0, result.width, result.count});
    const float share = 1 / static_cast<float>(own.width * own.height);
    for (int y = own.y; y < own.bottom(); ++y) {
      for (int x = own.x; x < own.right(); ++x) {
        cell.result += floatsOf(result.row(y)[x]) * share;
        cell.plain += floatsOf(plain.row(y)[x]) * share;
      }
    }
  });
  forEachCell([&](int row, int column, Cell& /*cell*/) { measure(row, column, weighsByAlpha); });
  forEachCell(
      [&](int row, int column, Cell& cell) { cell.alongRow = sumAlong(row, column, 0, 1, &Cell::shift); });
  forEachCell(
      [&](int row, int column, Cell& cell) { cell.shift = sumAlong(row, column, 1, 0, &Cell::alongRow); });
}

const ColourShift::Cell& ColourShift::at(int row, int column) const {
  return cells_[std::clamp(row, 0, size_.height - 1) * size_.width + std::clamp(column, 0, size_.width - 1)];
}

// At an edge the two differ because the network has sharpened it, which is no shift. So such cells count
// little.
void ColourShift::measure(int row, int column, bool weighsByAlpha) {
  constexpr float kSmooth = 3;
  constexpr float kLeastWeight = 1e-6F;
  Cell& cell = cells_[row * size_.width + column];
  float contrast = 0;
  for (int y = row - kFlatRadius; y <= row + kFlatRadius; ++y) {
    for (int x = column - kFlatRadius; x <= column + kFlatRadius; ++x)
      contrast = std::max(contrast, largestDifference(cell.plain, at(y, x).plain));
  }
  const float visible = weighsByAlpha ? cell.plain[3] / kFull : 1;
  const float weight = visible / (1 + contrast * contrast / (kSmooth * kSmooth)) + kLeastWeight;
  cell.shift = (cell.plain - cell.result) * weight;
  cell.shift[3] = weight;
  cell.flatness = std::clamp(2 - contrast, 0.0F, 1.0F);
}

FourFloats ColourShift::sumAlong(int row, int column, int down, int right, FourFloats Cell::* member) const {
  const FourFloats own = at(row, column).result;
  FourFloats sum{};
  for (int step = -kMeanRadius; step <= kMeanRadius; ++step) {
    const Cell& other = at(row + step * down, column + step * right);
    sum +=
        other.*member * (static_cast<float>(kMeanRadius + 1 - std::abs(step)) * likeness(own, other.result));
  }
  return sum;
}

FourFloats ColourShift::corrected(int y, int x, FourFloats result, FourFloats plain) const {
  // In halves of a pixel, from the middle of the cell before the first.
  const int span = 2 * side_;
  const int down = 2 * y + 1 + side_;
  const int across = 2 * x + 1 + side_;
  const auto shareOf = [&](int place, int next) {
    return static_cast<float>(next == 1 ? place % span : span - place % span) / static_cast<float>(span);
  };
  FourFloats shift{};
  float total = 0;
  float flatness = 0;
  for (int corner = 0; corner < 4; ++corner) {
    const Cell& cell = at(down / span - 1 + corner / 2, across / span - 1 + corner % 2);
    const float share = shareOf(down, corner / 2) * shareOf(across, corner % 2);
    const float weight = share * likeness(result, cell.result);
    shift += cell.shift * (weight / cell.shift[3]);
    total += weight;
    flatness += share * cell.flatness;
  }
  const FourFloats shifted = result + shift / total;
  FourFloats kept = shifted + (plain - shifted) * flatness;
  kept[3] = result[3];
  return kept;
}

}  // namespace kakudai
