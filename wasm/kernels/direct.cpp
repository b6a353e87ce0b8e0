// Any kernel and stride: a cell's pixels are gathered into rows of a matrix and multiplied.
#include <vector>

#include "kernels/cell_rows.h"

namespace kakudai {
namespace {

int depthOf(const FilterShape& shape) { return shape.kernel * shape.kernel * shape.inputs; }

std::size_t packedSize(const FilterShape& shape) {
  return shape.multiplier->packedSize(depthOf(shape), shape.columns);
}

void pack(const FilterShape& shape, const float* filter, int firstColumn, float* packed) {
  const int depth = depthOf(shape);
  std::vector<float> block(weightsSize(depth, kBlockColumns));
  for (int column = 0; column < kBlockColumns && firstColumn + column < shape.columns; ++column) {
    for (int level = 0; level < depth; ++level)
      block[level * kBlockColumns + column] = filter[(firstColumn + column) * depth + level];
  }
  shape.multiplier->packBlock(block.data(), depth, packed + shape.multiplier->packedSize(depth, firstColumn));
}

// Cells are independent here; a call takes several only to be worth handing to a thread.
int cellsPerCall(const FilterShape& /*shape*/) { return 8; }

std::size_t scratchSize(const FilterShape& shape) {
  return matrixSize(kGroupRows, depthOf(shape)) + matrixSize(kGroupRows, shape.columns);
}

std::int64_t multiplyAddsPerCell(const FilterShape& shape) {
  return kCell * kCell * std::int64_t{weightsSize(depthOf(shape), shape.columns)};
}

void run(const ConvolutionCall& call, std::span<const Cell> cells, float* scratch) {
  const Epilogue& epilogue = call.epilogue;
  const ProductShape shape{kGroupRows, depthOf(call.shape), call.shape.columns};
  float* const pixels = scratch;
  float* const products = scratch + matrixSize(shape.rows, shape.depth);
  // A group at a time, which stays in L1.
  for (int top = 0; top < kCell; top += kRowsPerGroup) {
    for (const Cell& cell : cells) {
      if (cell.y + top >= epilogue.rows()) continue;
      gatherGroup(call, cell, top, pixels);
      call.shape.multiplier->multiply(shape, pixels, call.weights, products);
      scatterGroup(epilogue, cell, top, products);
    }
  }
}

}  // namespace

const ConvolutionKernel kDirect{"direct",    packedSize,          pack, cellsPerCall,
                                scratchSize, multiplyAddsPerCell, run};

}  // namespace kakudai
