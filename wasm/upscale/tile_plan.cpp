#include "upscale/tile_plan.h"

#include <cmath>
#include <cstdint>
#include <limits>

#include "rounding.h"
#include "tile_limits.h"

namespace kakudai {
namespace {

constexpr int kExactGatesSide = 312;
constexpr int kExactGatesArea = kExactGatesSide * kExactGatesSide;
constexpr int kSampleSide = 12;
// A row of tiles is held whole until it is finished: at most 64 MiB of pixels, where the width allows.
constexpr std::int64_t kBandPixels = 8 << 20;
// Taller tiles would save about 1% of the work, and make the row of tiles and the handover larger.
constexpr int kTallestAutomaticSide = 512;
// However little memory allows, smaller tiles would be nearly all context.
constexpr int kSmallestAutomaticSide = 32;

std::int64_t areaOf(Size size, int context) {
  return std::int64_t{size.width + 2 * context} * (size.height + 2 * context);
}

Span align(Span span, int multiple) { return {floorTo(span.start, multiple), ceilTo(span.end, multiple)}; }

Size align(Size size, int multiple) { return {ceilTo(size.width, multiple), ceilTo(size.height, multiple)}; }

// A transformer's tiles would be half context within the usual limit. On a GPU they must fit whole, though.
int tileBytesOf(const PassSetup& setup) {
  const bool isKnown = setup.geometry.isIndivisible && setup.wholeBytes > 0;
  return isKnown ? std::min(setup.wholeBytes, 2 * kTileBytes) : kTileBytes;
}

// Tiles within the memory limit, in the grid that repeats the least work.
Size automaticSize(const PassSetup& setup, Size area) {
  const Geometry& geometry = setup.geometry;
  const bool handsAcross = setup.handsAcross;
  const int multiple = geometry.multiple;
  const int repeated = 2 * geometry.context + geometry.overlap;
  // With a handover, another column of tiles costs only some copying and waiting.
  const int columnCost = handsAcross ? repeated / 4 : repeated;
  const int widthStep = handsAcross ? kTileWidthStep * multiple : multiple;
  const int smallest = ceilTo(kSmallestAutomaticSide, multiple);
  const auto bandHeight = static_cast<int>(kBandPixels / area.width / geometry.scale / geometry.scale);
  Size best;
  std::int64_t leastWork = std::numeric_limits<std::int64_t>::max();
  for (int columns = 1; columns <= divideUp(area.width, smallest); ++columns) {
    const int width = std::min(ceilTo(divideUp(area.width, columns), widthStep), area.width);
    const int fitting =
        largestTileArea(geometry.bytesPerPixel, tileBytesOf(setup)) / (width + repeated) - repeated;
    if (fitting < std::min(smallest, area.height) && width > ceilTo(smallest, widthStep)) continue;
    const int tallest =
        std::max(floorTo(std::min({fitting, bandHeight, kTallestAutomaticSide}), multiple), smallest);
    const int rows = divideUp(area.height, tallest);
    const std::int64_t work =
        std::int64_t{area.width + columns * columnCost} * (area.height + rows * repeated);
    if (work >= leastWork) continue;
    leastWork = work;
    best = {width + geometry.overlap, ceilTo(divideUp(area.height, rows), multiple) + geometry.overlap};
  }
  return best;
}

// For a network whose margin is about as large as a tile. With both handovers the size hardly matters, and a
// tile holds little more than one margin. Handing only across, tall and narrow tiles repeat the least. With
// neither, smaller tiles would more than double the work.
Size automaticSizeWithin(const PassSetup& setup, Size area) {
  constexpr int kLargestSide = 240;
  constexpr Size kTallTile{120, 552};
  const Geometry& geometry = setup.geometry;
  const int multiple = geometry.multiple;
  const int fitting =
      static_cast<int>(std::sqrt(kTileBytes / std::max(geometry.bytesPerPixel, 1))) - geometry.margin;
  const int side = std::max(
      setup.handsDown ? floorTo(std::min(fitting, kLargestSide), multiple) : 3 * geometry.margin, multiple);
  const Size most = setup.handsAcross && !setup.handsDown ? kTallTile : Size{side, side};
  const auto evenly = [](int length, int longest) { return divideUp(length, divideUp(length, longest)); };
  return {evenly(area.width, most.width), evenly(area.height, most.height)};
}

Size tileSize(const PassSetup& setup, Size area) {
  const Geometry& geometry = setup.geometry;
  const int side = setup.tile;
  const int context = 2 * geometry.context;
  if (geometry.fixed.width > 0) return {geometry.fixed.width - context, geometry.fixed.height - context};
  // Sampling its gates takes the memory of one piece anyway.
  if (side == 0 && geometry.gateChannels > 0 && hasExactGates(geometry, setup.inputSize) &&
      tileBytesOf(setup) >= kTileBytes) {
    return area;
  }
  Size size{side, side};
  if (side == 0) {
    size = geometry.stopsAtEdges ? automaticSizeWithin(setup, area) : automaticSize(setup, area);
  }
  // A tile's two ramps must not meet.
  const int shortest = 2 * geometry.overlap;
  return align(Size{std::max(size.width, shortest), std::max(size.height, shortest)}, geometry.multiple);
}

// Lays tiles over `grid` and keeps those that touch `wanted`.
std::vector<Span> cover(const Geometry& geometry, Span grid, Span wanted, int side) {
  std::vector<Span> tiles;
  const int step = std::max(side - geometry.overlap, 1);
  for (int start = grid.start; start < wanted.end; start += step) {
    const int rest = ceilTo(grid.end - start, geometry.multiple);
    const int end = start + (geometry.fixed.width > 0 ? side : std::min(side, rest));
    if (end > wanted.start) tiles.push_back({start, end});
    if (end >= grid.end) break;
  }
  return tiles;
}

// A network that pads averages over a patch's padded border too, which spoils a small patch. So it gets 3×3
// large ones, within the picture, that cost as much as the largest picture with exact gates.
std::vector<Rect> largeSamples(Size picture, int multiple) {
  constexpr int kCount = 3;
  const auto spanOf = [&](int index, int length) {
    const int whole = ceilTo(length, multiple);
    const int side = std::min(floorTo(kExactGatesSide / kCount, multiple), whole);
    const int centred = whole / (2 * kCount) * (2 * index + 1) - side / 2;
    const int start = floorTo(std::clamp(centred, 0, whole - side), multiple);
    return Span{start, start + side};
  };
  std::vector<Rect> patches(kCount * kCount);
  for (int index = 0; index < kCount * kCount; ++index) {
    const Span across = spanOf(index % kCount, picture.width);
    const Span down = spanOf(index / kCount, picture.height);
    patches[index] = {across.start, down.start, across.length(), down.length()};
  }
  return patches;
}

}  // namespace

TilePlan planTiles(const PassSetup& setup, Rect wanted) {
  const Geometry& geometry = setup.geometry;
  const Size picture = setup.inputSize;
  const Span across{wanted.x, wanted.right()};
  const Span down{wanted.y, wanted.bottom()};
  // Blended tiles show in the result, so a part of a picture must have those of the whole.
  const auto gridOf = [&](Span span, int length) {
    if (geometry.overlap > 0) span = {std::min(span.start, 0), std::max(span.end, length)};
    return align(span, geometry.multiple);
  };
  const Span columns = gridOf(across, picture.width);
  const Span rows = gridOf(down, picture.height);
  const Size size = tileSize(setup, {columns.length(), rows.length()});
  return {cover(geometry, columns, across, size.width), cover(geometry, rows, down, size.height)};
}

bool hasExactGates(const Geometry& geometry, Size picture) {
  return areaOf(align(picture, geometry.multiple), geometry.context) <= kExactGatesArea;
}

std::vector<Rect> planSamples(const PassSetup& setup) {
  const Geometry& geometry = setup.geometry;
  const Size picture = setup.inputSize;
  const int context = geometry.context;
  if (hasExactGates(geometry, picture)) {
    const Size whole = setup.filledSize();
    return {setup.inputFor({0, 0, whole.width, whole.height})};
  }
  if (geometry.padsItself) return largeSamples(picture, geometry.multiple);
  // From 3×3 to 5×5 patches, which keeps their cost to a few percent of the picture's.
  const std::int64_t area = areaOf(picture, 0);
  const int count = 3 + static_cast<int>(area >= 300'000) + static_cast<int>(area >= 600'000);
  const int side = ceilTo(kSampleSide, geometry.multiple);
  const auto startOf = [&](int index, int length) {
    const auto centre = static_cast<int>(std::int64_t{length} * (2 * index + 1) / (std::int64_t{2} * count));
    return floorTo(std::max(centre - side / 2, 0), geometry.multiple) - context;
  };
  std::vector<Rect> patches;
  for (int row = 0; row < count; ++row) {
    for (int column = 0; column < count; ++column) {
      patches.push_back({startOf(column, picture.width), startOf(row, picture.height), side + 2 * context,
                         side + 2 * context});
    }
  }
  return patches;
}

}  // namespace kakudai
