#pragma once

#include <algorithm>
#include <cstddef>

namespace kakudai {

// The side of the engine's cells. A tile that is whole cells wide in every layer wastes none after a
// handover.
constexpr int kTileWidthStep = 6;

// For a tile's maps. It holds a cunet tile of 320×240 and leaves room for weights and rows in a heap of 300
// MiB.
constexpr int kTileBytes = 186 << 20;

// The most input pixels, context included, in an automatic tile. Larger tiles repeat less context.
constexpr int largestTileArea(int bytesPerPixel, int tileBytes = kTileBytes) {
  constexpr int kPixels = 100'000;
  return std::min(kPixels, tileBytes / std::max(bytesPerPixel, 1));
}

}  // namespace kakudai
