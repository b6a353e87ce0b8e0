#include "kernels/gemm.h"

#include <algorithm>

namespace kakudai {
namespace {

// One block's sums, which stay in registers.
class Block {
 public:
  // Unrolled, which saves V8 a third of its instructions: it works out the rows' addresses once for a chunk.
  [[gnu::always_inline]] void multiply(int depth, const float* pixels, const float* weights) {
    for (;; depth -= kChunk, pixels += (kGroupRows - 1) * kChunk, weights += kChunk * kBlockColumns) {
#pragma clang loop unroll(full)
      for (unsigned level = 0; level < kChunk; ++level) {
        addProducts(pixels, weights + level * kBlockColumns);
        conceal(++pixels);
        // A level is one step along the depth. An exit after each keeps wasm-opt from interleaving their
        // instructions. The exits that test for a depth of 0 are never taken, and browsers remove them.
        conceal(depth);
        const int done = static_cast<int>(level) + 1;
        if (depth == (done % kLanes == 0 ? done : 0)) return;
      }
    }
  }

  void storeTo(float* products) const {
    for (int row = 0; row < kBlockRows; ++row) {
      store(products + row * kChunk, left_[row]);
      store(products + row * kChunk + kLanes, right_[row]);
    }
  }

 private:
  [[gnu::always_inline]] void addProducts(const float* pixels, const float* weights) {
    const Float4 leftWeights = load(weights);
    const Float4 rightWeights = load(weights + kLanes);
    for (int row = 0; row < kBlockRows; ++row) {
      const Float4 pixel = splat(pixels[row * kChunk]);
      left_[row] = multiplyAdd(pixel, leftWeights, left_[row]);
      right_[row] = multiplyAdd(pixel, rightWeights, right_[row]);
      settle(left_[row], right_[row]);
    }
  }

  Float4 left_[kBlockRows] = {};
  Float4 right_[kBlockRows] = {};
};

std::ptrdiff_t blockSize(int depth) { return depth * kBlockColumns; }

void packBlock(const float* weights, int depth, float* packed) {
  std::copy_n(weights, blockSize(depth), packed);
}

// NOLINTNEXTLINE(readability-non-const-parameter): the type is that of every multiplier
void multiply(const ProductShape& shape, float* pixels, const float* weights, float* products) {
  const auto [rows, depth, columns] = shape;
  const std::ptrdiff_t pixelsGroup = matrixSize(kGroupRows, depth);
  const std::ptrdiff_t productsGroup = matrixSize(kGroupRows, columns);
  for (int column = 0; column < columns; column += kBlockColumns, weights += depth * kBlockColumns) {
    const float* from = pixels;
    float* to = products + columnOffset(column);
    for (int left = rows; left > 0; left -= kGroupRows, from += pixelsGroup, to += productsGroup) {
#pragma clang loop unroll(disable)
      for (int offset = 0; offset < kGroupRows * kChunk; offset += kBlockRows * kChunk) {
        Block block;
        block.multiply(depth, from + offset, weights);
        block.storeTo(to + offset);
      }
    }
  }
}

}  // namespace

const Multiplier kFloatMultiplier{blockSize, packBlock, multiply};

}  // namespace kakudai
