// Each row and each column is scaled to a set Euclidean norm and rounded. By Cauchy and Schwarz no sum can
// then overflow, whatever the values are, so nothing needs calibrating.
#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <vector>

#include "kernels/gemm.h"

#ifdef __wasm__
#include <wasm_simd128.h>
#endif

namespace kakudai {
namespace {

// Rounding adds at most half the root of the depth to a norm, and the product of the two stays below 2^31.
constexpr float kRowNorm = 32700;
constexpr double kColumnNorm = 65000;
constexpr double kLargestWeight = 32767;

// 8 sums, 2 weights, a pixel and a product take 12 registers. Six rows would take 16.
constexpr int kRows = 4;
// Two levels share 32 bits: of each eight, level n and level n + 4. A block's rows are stored as
// [depth / 8][kRows][4 pairs], and its weights as 8 scales and then [pair][kBlockColumns].
constexpr int kLevelsPerVector = 2 * kLanes;
constexpr int kMostLevels = kGroupRows * kMostIntegerDepth;

using Short8 = short __attribute__((vector_size(16)));
using Bits = unsigned __attribute__((vector_size(16)));

Int4 multiplyPairs(Int4 a, Int4 b) {
#ifdef __wasm__
  return wasm_i32x4_dot_i16x8(a, b);
#else
  const auto low = [](Int4 pairs) { return std::bit_cast<Int4>(std::bit_cast<Bits>(pairs) << 16) >> 16; };
  return low(a) * low(b) + (a >> 16) * (b >> 16);
#endif
}

// The low 16 bits of each lane of both, side by side.
Float4 joinHalves(Float4 low, Float4 high) {
  const auto raised = std::bit_cast<Short8>(std::bit_cast<Bits>(high) << 16);
  return std::bit_cast<Float4>(
      __builtin_shufflevector(std::bit_cast<Short8>(low), raised, 0, 9, 2, 11, 4, 13, 6, 15));
}

Float4 squareRoot(Float4 x) {
  return Float4{std::sqrt(x[0]), std::sqrt(x[1]), std::sqrt(x[2]), std::sqrt(x[3])};
}

std::ptrdiff_t blockSize(int depth) { return (1 + roundUp(depth, kChunk) / 2) * kBlockColumns; }

void packBlock(const float* given, int givenDepth, float* packed) {
  const int depth = roundUp(givenDepth, kChunk);
  std::vector<float> filled(given, given + givenDepth * kBlockColumns);
  filled.resize(depth * kBlockColumns);
  const float* const weights = filled.data();
  double squares[kBlockColumns] = {};
  float largest[kBlockColumns] = {};
  for (int index = 0; index < depth * kBlockColumns; index += kBlockColumns) {
    for (int column = 0; column < kBlockColumns; ++column) {
      const float weight = weights[index + column];
      squares[column] += double{weight} * weight;
      largest[column] = std::max(largest[column], std::abs(weight));
    }
  }
  float factors[kBlockColumns];
  for (int column = 0; column < kBlockColumns; ++column) {
    // The floor keeps scales and their products normal.
    packed[column] = static_cast<float>(
        std::max({std::sqrt(squares[column]) / kColumnNorm, largest[column] / kLargestWeight, 1e-18}));
    factors[column] = 1 / packed[column];
  }
  for (int pair = 0; pair < depth / 2; ++pair) {
    const float* const low = weights + (pair / kLanes * kLevelsPerVector + pair % kLanes) * kBlockColumns;
    for (int column = 0; column < kBlockColumns; column += kLanes) {
      const auto rounded = [&](const float* from) {
        return load(from + column) * load(factors + column) + kRounder;
      };
      store(packed + (1 + pair) * kBlockColumns + column,
            joinHalves(rounded(low), rounded(low + kLanes * kBlockColumns)));
    }
  }
}

// Rounds one block's rows, and gives what each must be multiplied by afterwards.
[[gnu::always_inline]] inline Float4 quantise(const float* pixels, int depth, float* to, Float4 rounder) {
  const float* const end = pixels + depth * kGroupRows;
  Float4 squares[kRows] = {};
  for (const float* chunk = pixels; chunk != end; chunk += kGroupRows * kChunk) {
#pragma clang loop unroll(full)
    for (int level = 0; level < kChunk; level += kLanes) {
      for (int row = 0; row < kRows; ++row) {
        const Float4 values = load(chunk + row * kChunk + level);
        squares[row] = multiplyAdd(values, values, squares[row]);
      }
    }
  }
  const auto parts = transposed(squares[0], squares[1], squares[2], squares[3]);
  const Float4 norms = squareRoot(parts[0] + parts[1] + (parts[2] + parts[3]) + 1e-24F);
  const Float4 all = kRowNorm / norms;
  const Float4 factors[kRows] = {splat(all[0]), splat(all[1]), splat(all[2]), splat(all[3])};
  for (const float* chunk = pixels; chunk != end; chunk += kGroupRows * kChunk) {
#pragma clang loop unroll(full)
    for (int level = 0; level < kChunk; level += kLevelsPerVector) {
      for (int row = 0; row < kRows; ++row, to += kLanes) {
        const float* const from = chunk + row * kChunk + level;
        store(to, joinHalves(multiplyAdd(load(from), factors[row], rounder),
                             multiplyAdd(load(from + kLanes), factors[row], rounder)));
      }
    }
  }
  return norms * (1 / kRowNorm);
}

// One block's sums. As for floats, the compiler is held to the order in which they fit the registers.
class Block {
 public:
  [[gnu::always_inline]] void multiply(int depth, const float* pixels, const float* weights) {
    for (;; depth -= kChunk, weights += kChunk / 2 * kBlockColumns) {
#pragma clang loop unroll(full)
      for (unsigned pair = 0; pair < kChunk / 2; ++pair) {
        // V8 spends an instruction on each new offset of a splat, so the pointer moves and the offsets
        // repeat.
        addProducts(pixels, weights + pair * kBlockColumns);
        conceal(pixels += pair % kLanes == kLanes - 1 ? (kRows - 1) * kLanes + 1 : 1);
        conceal(depth);
        if (depth == (pair + 1 == kChunk / 2 ? kChunk : 0)) return;
      }
    }
  }

  [[gnu::always_inline]] void storeTo(float* products, const float* rowScales,
                                      const float* columnScales) const {
    const Float4 leftScales = load(columnScales);
    const Float4 rightScales = load(columnScales + kLanes);
    for (int row = 0; row < kRows; ++row) {
      const Float4 scale = splat(rowScales[row]);
      store(products + row * kChunk, __builtin_convertvector(left_[row], Float4) * leftScales * scale);
      store(products + row * kChunk + kLanes,
            __builtin_convertvector(right_[row], Float4) * rightScales * scale);
    }
  }

 private:
  [[gnu::always_inline]] void addProducts(const float* pixels, const float* weights) {
    const auto leftWeights = std::bit_cast<Int4>(load(weights));
    const auto rightWeights = std::bit_cast<Int4>(load(weights + kLanes));
    for (int row = 0; row < kRows; ++row) {
      int pair = 0;
      std::memcpy(&pair, pixels + row * kLanes, sizeof pair);
      const Int4 pixel{pair, pair, pair, pair};
      left_[row] += multiplyPairs(pixel, leftWeights);
      right_[row] += multiplyPairs(pixel, rightWeights);
      settle(left_[row], right_[row]);
    }
  }

  Int4 left_[kRows] = {};
  Int4 right_[kRows] = {};
};

// A block of rows as it is kept: their scales, and then their pairs.
int roundedSize(int depth) { return kRows + kRows * depth / 2; }

[[gnu::noinline]] void quantiseRows(int rows, int depth, const float* pixels, float* rounded) {
  const Float4 rounder = hoisted(kRounder);
  for (int row = 0; row < rows; row += kRows, rounded += roundedSize(depth)) {
    store(rounded, quantise(pixels + rowOffset(row, kGroupRows * depth), depth, rounded + kRows, rounder));
  }
}

[[gnu::noinline]] void multiplyRounded(const ProductShape& shape, const float* rounded, const float* weights,
                                       float* products) {
  const auto [rows, depth, columns] = shape;
  const std::ptrdiff_t productsGroup = matrixSize(kGroupRows, columns);
  for (int column = 0; column < columns; column += kBlockColumns, weights += blockSize(depth)) {
    const float* from = rounded;
    float* to = products + columnOffset(column);
#pragma clang loop unroll(disable)
    for (int left = rows, inGroup = 0; left > 0; left -= kRows, from += roundedSize(depth)) {
      Block block;
      block.multiply(depth, from + kRows, weights + kBlockColumns);
      block.storeTo(to + inGroup, from, weights);
      inGroup += kRows * kChunk;
      if (inGroup < kGroupRows * kChunk) continue;
      inGroup = 0;
      to += productsGroup;
    }
  }
}

void multiply(const ProductShape& shape, float* pixels, const float* weights, float* products) {
  const int rows = shape.rows;
  const int columns = shape.columns;
  const int depth = roundUp(shape.depth, kChunk);
  for (int level = shape.depth; level < depth; level += kLanes) {
    for (int row = 0; row < rows; ++row)
      store(pixels + rowOffset(row, kGroupRows * depth) + columnOffset(level), Float4{});
  }
  alignas(Float4) float rounded[kMostLevels / 2 + kMostLevels / kChunk];
  const int most = kMostLevels / depth / kGroupRows * kGroupRows;
  for (int first = 0; first < rows; first += most) {
    const int count = std::min(most, rows - first);
    quantiseRows(count, depth, pixels + matrixSize(first, depth), rounded);
    multiplyRounded({count, depth, columns}, rounded, weights, products + matrixSize(first, columns));
  }
}

}  // namespace

const Multiplier kIntegerMultiplier{blockSize, packBlock, multiply};

// WebAssembly leaves the sign of a new NaN to the processor, and only x86 sets it.
bool processorFavoursIntegers() {
  const volatile float zero = 0;
  return std::signbit(zero * INFINITY);
}

}  // namespace kakudai
