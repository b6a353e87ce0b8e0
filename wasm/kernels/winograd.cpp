// A call transforms the rows of its cells' 8×8 windows into one matrix for each of the 64 positions. Then,
// for one column of positions at a time, it transforms that, multiplies and transforms back, all in place. At
// last it restores the rows. A larger kernel is cut into pieces of 3×3, each of which sees the input shifted
// and counts as further input channels.
#include <algorithm>

#include "kernels/convolution.h"
#include "kernels/finish.h"
#include "kernels/gemm.h"
#include "kernels/winograd_transforms.h"

namespace kakudai {
namespace {

constexpr int kPositions = kWindow * kWindow;

// The matrices lie a constant distance apart, which saves the transforms up to a third of their instructions.
// One more cache line in each slot keeps them out of each other's cache sets.
constexpr std::ptrdiff_t kSlot = matrixSize(kGroupRows, kMostWinogradChannels) + kLineFloats;
constexpr std::ptrdiff_t kStrip = kWindow * kSlot;

// Each weight serves this many cells for one trip from L3. Half as many are up to 7% slower.
int cellsPerCall(const FilterShape& shape) {
  const int channels = std::max(winogradDepth(shape), shape.columns);
  return kGroupRows * (channels <= 64 ? 4 : channels <= kMostWinogradChannels / 2 ? 2 : 1);
}

std::size_t packedSize(const FilterShape& shape) {
  return kPositions * weightsSize(winogradDepth(shape), shape.columns);
}

// A position's products take the slot of the position before it, which is still in the cache.
std::size_t scratchSize(const FilterShape& /*shape*/) { return (kPositions + 1) * kSlot; }

std::int64_t multiplyAddsPerCell(const FilterShape& shape) {
  return static_cast<std::int64_t>(packedSize(shape));
}

// One tap of four neighbouring columns. A smaller kernel is the top left of a 3×3 one.
Float4 readTap(const FilterShape& shape, const float* filter, int column, int y, int x) {
  Float4 tap{};
  if (y >= shape.kernel || x >= shape.kernel) return tap;
  for (int lane = 0; lane < kLanes && column + lane < shape.columns; ++lane) {
    tap[lane] = filter[(((column + lane) * shape.kernel + y) * shape.kernel + x) * shape.inputs];
  }
  return tap;
}

void pack(const FilterShape& shape, const float* filter, int firstColumn, float* packed) {
  const int depth = winogradDepth(shape);
  const int pieces = winogradPieces(shape);
  const std::ptrdiff_t stride = weightsSize(depth, shape.columns);
  for (int level = 0; level < depth; ++level) {
    const int piece = level / shape.inputs;
    const Offset corner{piece / pieces * 3, piece % pieces * 3};
    const float* const own = filter + level % shape.inputs;
    for (int column = firstColumn; column < firstColumn + kBlockColumns; column += kLanes) {
      const auto tap = [&](int y, int x) { return readTap(shape, own, column, corner.y + y, corner.x + x); };
      Line rows[3];
      for (int y = 0; y < 3; ++y) rows[y] = transformFilter(tap(y, 0), tap(y, 1), tap(y, 2));
      float* const to = packed + weightOffset(level, column, depth);
      for (int x = 0; x < kWindow; ++x) {
        const Line line = transformFilter(rows[0][x], rows[1][x], rows[2][x]);
        for (int y = 0; y < kWindow; ++y) store(to + (x * kWindow + y) * stride, line[y]);
      }
    }
  }
}

// A window's row that sticks out of the input.
[[gnu::noinline]] void copyRow(const FeatureMap& input, const Cell& start, Beyond beyond, float* to) {
  const int channels = input.pixelStride();
  for (int x = start.x; x < start.x + kWindow; ++x, to += channels) {
    const float* const from = input.atOrBeyond(start.image, start.y, x, beyond);
    for (int channel = 0; channel < channels; channel += kLanes) {
      store(to + channel, from != nullptr ? load(from + channel) : Float4{});
    }
  }
}

// Maps are larger than the caches. A loop that does nothing else has many more misses under way at once than
// the transforms would.
[[gnu::always_inline]] inline void prefetchRun(const FeatureMap& map, const Cell& start, int length) {
  if (map.containsRun(start.y, start.x, length))
    prefetch(map.at(start.image, start.y, start.x), length * map.pixelStride());
}

// Row by row across all the cells, which reads the input in long runs. `part` has the channels from `first`
// on.
[[gnu::noinline]] void transformRows(const ConvolutionCall& call, const FeatureMap& part, int first,
                                     Offset pad, std::span<const Cell> cells, float* pixels, float* spare) {
  const InputTransform transform;
  const FeatureMap input = part;  // the compiler knows that stores cannot change a local copy
  const int channels = input.pixelStride();
  const std::ptrdiff_t groupSize = matrixSize(kGroupRows, winogradDepth(call.shape));
  for (int row = 0; row < kWindow; ++row, pixels += kSlot) {
    for (const Cell& cell : cells)
      prefetchRun(input, {cell.image, cell.y - pad.y + row, cell.x - pad.x}, kCell);
    for (int index = 0; index < std::ssize(cells); ++index) {
      const Cell& cell = cells[index];
      const int y = cell.y - pad.y + row;
      const int left = cell.x - pad.x;
      const float* window = spare;
      if (input.containsRun(y, left, kWindow)) {
        window = input.at(cell.image, y, left);
      } else {
        copyRow(input, {cell.image, y, left}, call.beyond, spare);
      }
      float* const matrixRow = pixels + rowOffset(index, groupSize);
      for (int channel = 0; channel < channels; channel += kLanes) {
        const float* const from = window + channel;
        float* const to = matrixRow + columnOffset(first + channel);
        transform([&](int x) { return load(from + x * channels); },
                  [&](int x, Float4 value) { store(to + x * kStrip, value); });
      }
    }
  }
}

// Down a column of positions. Unused rows of the matrices are transformed too, and never read.
template <typename Transform>
[[gnu::noinline]] void transformStrip(float* strip, int cells, int channels) {
  const Transform transform;
  for (; cells > 0; cells -= kGroupRows) {
    for (int left = channels; left > 0; left -= kChunk, strip += kGroupRows * kChunk) {
      // A last chunk that is not full is taken a vector of each row at a time.
      const bool isFull = left >= kChunk;
      const int step = isFull ? kLanes : kChunk;
      for (int lane = 0; lane < (isFull ? kLanes : left); lane += kLanes) {
        const float* const end = strip + lane + kGroupRows * kChunk;
        for (float* at = strip + lane; at != end; at += step) {
          transform([&](int y) { return load(at + y * kSlot); },
                    [&](int y, Float4 value) { store(at + y * kSlot, value); });
        }
      }
    }
  }
}

template <Residual kResidual>
[[gnu::noinline]] void restoreRows(const ConvolutionCall& call, std::span<const Cell> cells,
                                   const float* products) {
  const Finisher<kResidual> finish(call.epilogue);
  const OutputTransform transform;
  const std::ptrdiff_t groupSize = matrixSize(kGroupRows, call.shape.columns);
  for (int row = 0; row < kCell; ++row, products += kSlot) {
    for (int index = 0; index < std::ssize(cells); ++index) {
      const float* const matrixRow = products + rowOffset(index, groupSize);
      finish(cells[index], row, [&](int column, Float4 bias, const auto& put) {
        const float* const from = matrixRow + columnOffset(column);
        // The inverse transform adds the position for the point 1 to all six outputs with a factor of 1, so
        // the bias is added there, once.
        transform([&](int x) { return x == 1 ? load(from + kStrip) + bias : load(from + x * kStrip); }, put);
      });
    }
  }
}

void run(const ConvolutionCall& call, std::span<const Cell> cells, float* scratch) {
  const ProductShape shape{static_cast<int>(cells.size()), winogradDepth(call.shape), call.shape.columns};
  const int pieces = winogradPieces(call.shape);
  for (int piece = 0, first = 0; piece < pieces * pieces; ++piece) {
    const Offset pad{call.pad.y - piece / pieces * 3, call.pad.x - piece % pieces * 3};
    for (int part = 0; part < call.inputCount; first += call.inputs[part++].pixelStride())
      transformRows(call, call.inputs[part], first, pad, cells, scratch + kSlot, scratch);
  }
  const float* weights = call.weights;
  for (float* products = scratch; products != scratch + kWindow * kStrip; products += kStrip) {
    float* const pixels = products + kSlot;
    transformStrip<InputTransform>(pixels, shape.rows, shape.depth);
#pragma clang loop unroll(disable)
    for (int y = 0; y < kWindow; ++y, weights += weightsSize(shape.depth, shape.columns)) {
      kFloatMultiplier.multiply(shape, pixels + y * kSlot, weights, products + y * kSlot);
    }
    transformStrip<OutputTransform>(products, shape.rows, shape.columns);
  }
  withResidual(call.epilogue.residualMode,
               [&]<Residual kResidual>() { restoreRows<kResidual>(call, cells, scratch); });
}

}  // namespace

const ConvolutionKernel kWinograd{"Winograd",  packedSize,          pack, cellsPerCall,
                                  scratchSize, multiplyAddsPerCell, run};

}  // namespace kakudai
