#pragma once

#include <cstddef>

#include "kernels/simd.h"
#include "rounding.h"

// The one matrix product under every convolution: rows of pixels times packed weights.
namespace kakudai {

// A block's sums stay in registers, of which browsers leave 15 on x86. 6×8 takes 12 for sums, 2 for
// weights and 1 for the pixel. Without fused multiply-add the product needs one more, so 4×8 it is.
#ifdef __wasm_relaxed_simd__
constexpr int kBlockRows = 6;
#else
constexpr int kBlockRows = 4;
#endif
constexpr int kBlockColumns = 8;

// A matrix of pixels is stored as [row / kGroupRows][column / kChunk][kGroupRows][kChunk]. A loop then
// reaches a block's rows, or a cell's, from one pointer, and a row is still written in whole cache lines.
constexpr int kGroupRows = 12;
constexpr int kChunk = kLineFloats;

constexpr std::ptrdiff_t columnOffset(int column) {
  const auto index = static_cast<unsigned>(column);
  return index / kChunk * (kGroupRows * kChunk) + index % kChunk;
}

constexpr std::ptrdiff_t matrixSize(int rows, int columns) {
  return roundUp(rows, kGroupRows) * roundUp(columns, kChunk);
}

// `groupSize` is the size of a matrix of one group.
constexpr std::ptrdiff_t rowOffset(int row, std::ptrdiff_t groupSize) {
  const auto index = static_cast<unsigned>(row);
  return index / kGroupRows * groupSize + index % kGroupRows * kChunk;
}

// Float weights are stored as [column / kBlockColumns][depth][kBlockColumns].
constexpr std::ptrdiff_t weightOffset(int level, int column, int depth) {
  return (column / kBlockColumns * depth + level) * kBlockColumns + column % kBlockColumns;
}

constexpr std::ptrdiff_t weightsSize(int depth, int columns) {
  return depth * roundUp(columns, kBlockColumns);
}

struct ProductShape {
  int rows = 0;
  int depth = 0;  // a multiple of kLanes
  int columns = 0;
};

// One way to compute products = pixels × weights. A row's result does not depend on the other rows.
struct Multiplier {
  // The size in floats of one block of columns, and how to fill it from [depth][kBlockColumns].
  std::ptrdiff_t (*blockSize)(int depth);
  void (*packBlock)(const float* weights, int depth, float* packed);
  // It writes whole blocks, and may write whole groups. It may clear the pixels' last chunk beyond the depth.
  void (*multiply)(const ProductShape& shape, float* pixels, const float* weights, float* products);

  [[nodiscard]] std::ptrdiff_t packedSize(int depth, int columns) const {
    return divideUp(columns, kBlockColumns) * blockSize(depth);
  }
};

extern const Multiplier kFloatMultiplier;

// Rounds rows and columns to 16-bit integers, of which x86 multiplies twice as many in one instruction. A
// product's error is about 1e-5 of its row's norm times its column's.
extern const Multiplier kIntegerMultiplier;
constexpr int kMostIntegerDepth = 2048;

// Rounding a row costs too much for fewer columns or levels. The depth is filled up to whole chunks.
constexpr bool suitsIntegers(int depth, int columns) {
  return depth >= (depth % kChunk == 0 ? 48 : 128) && depth <= kMostIntegerDepth && columns >= 32;
}

// ARM takes three instructions for that product, and loses.
bool processorFavoursIntegers();

}  // namespace kakudai
