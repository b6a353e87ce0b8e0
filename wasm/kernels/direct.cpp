// Any kernel and stride: a cell's pixels are gathered into rows of a matrix and multiplied.
#include <algorithm>

#include "kernels/convolution.h"
#include "kernels/finish.h"
#include "kernels/gemm.h"

namespace kakudai {
namespace {

// Two rows of a cell make one group of the matrix, which stays in L1.
constexpr int kPassRows = kGroupRows / kCell;

int depthOf(const FilterShape& shape) { return shape.kernel * shape.kernel * shape.inputs; }

std::size_t packedSize(const FilterShape& shape) { return weightsSize(depthOf(shape), shape.columns); }

void pack(const FilterShape& shape, const float* filter, int firstColumn, float* packed) {
  const int depth = depthOf(shape);
  for (int column = firstColumn; column < firstColumn + kBlockColumns; ++column) {
    for (int level = 0; level < depth; ++level) {
      packed[weightOffset(level, column, depth)] =
          column < shape.columns ? filter[column * depth + level] : 0;
    }
  }
}

// Cells are independent here; a call takes several only to be worth handing to a thread.
int cellsPerCall(const FilterShape& /*shape*/) { return 8; }

std::size_t scratchSize(const FilterShape& shape) {
  return matrixSize(kGroupRows, depthOf(shape)) + matrixSize(kGroupRows, shape.columns);
}

std::int64_t multiplyAddsPerCell(const FilterShape& shape) {
  return kCell * kCell * static_cast<std::int64_t>(packedSize(shape));
}

// One tap of a cell's row, which starts at this input pixel, into the matrix's columns from `level` on.
template <bool kInside>
void gatherTap(const ConvolutionCall& call, const Cell& start, int level, float* matrixRow) {
  const FeatureMap input = call.input;  // local copies are known not to change under the stores
  const float* const gains = call.inputGain;
  const int stride = call.shape.stride;
  const int channels = input.pixelStride();
  const float* const first = kInside ? input.at(start.image, start.y, start.x) : nullptr;
  for (int channel = 0; channel < channels; channel += kLanes) {
    const Float4 gain = load(gains + channel);
    float* const to = matrixRow + columnOffset(level + channel);
    for (int x = 0; x < kCell; ++x) {
      Float4 value{};
      if constexpr (kInside) {
        value = load(first + channel + x * stride * channels);
      } else if (input.contains(start.y, start.x + x * stride)) {
        value = load(input.at(start.image, start.y, start.x + x * stride) + channel);
      }
      store(to + x * kChunk, value * gain);
    }
  }
}

[[gnu::noinline]] void gather(const ConvolutionCall& call, const Cell& cell, int row, float* matrixRow) {
  const FilterShape shape = call.shape;
  const int top = (cell.y + row) * shape.stride - shape.pad;
  const int left = cell.x * shape.stride - shape.pad;
  const int width = (kCell - 1) * shape.stride + shape.kernel;
  for (int y = top, level = 0; y < top + shape.kernel; ++y) {
    const bool inside = call.input.containsRun(y, left, width);
    if (inside) prefetch(call.input.at(cell.image, y, left), width * shape.inputs);
    for (int x = left; x < left + shape.kernel; ++x, level += shape.inputs) {
      if (inside) {
        gatherTap<true>(call, {cell.image, y, x}, level, matrixRow);
      } else {
        gatherTap<false>(call, {cell.image, y, x}, level, matrixRow);
      }
    }
  }
}

// The pixels of a map that one row of a cell is spread over.
void prefetchSpread(const Epilogue& epilogue, const FeatureMap& map, const Cell& cell, int row) {
  const int left = std::max(epilogue.place(cell.x, 0), 0);
  const int right = std::min(epilogue.place(cell.x + kCell, 0), map.width);
  for (int dy = 0; dy < epilogue.spread; ++dy) {
    const int y = epilogue.place(cell.y + row, dy);
    if (map.contains(y, left)) prefetch(map.at(cell.image, y, left), (right - left) * map.pixelStride());
  }
}

template <Residual kResidual>
void scatter(const Epilogue& epilogue, const Cell& cell, int row, const float* matrixRow) {
  if (kResidual != Residual::None) prefetchSpread(epilogue, epilogue.residual, cell, row);
  prefetchSpread(epilogue, epilogue.output, cell, row);
  const Finisher<kResidual> finish(epilogue);
  finish(cell, row, [&](int column, Float4 bias, const auto& put) {
    const float* const from = matrixRow + columnOffset(column);
    for (int x = 0; x < kCell; ++x) put(x, load(from + x * kChunk) + bias);
  });
}

void run(const ConvolutionCall& call, std::span<const Cell> cells, float* scratch) {
  const Epilogue& epilogue = call.epilogue;
  const ProductShape shape{kGroupRows, depthOf(call.shape), call.shape.columns};
  float* const pixels = scratch;
  float* const products = scratch + matrixSize(shape.rows, shape.depth);
  const int height = epilogue.extent(epilogue.output.height);
  for (int top = 0; top < kCell; top += kPassRows) {
    for (const Cell& cell : cells) {
      if (cell.y + top >= height) continue;
      for (int row = 0; row < kPassRows; ++row) gather(call, cell, top + row, pixels + row * kCell * kChunk);
      multiply(shape, pixels, call.weights, products);
      for (int row = 0; row < kPassRows; ++row) {
        withResidual(epilogue.residualMode, [&]<Residual kResidual>() {
          scatter<kResidual>(epilogue, cell, top + row, products + row * kCell * kChunk);
        });
      }
    }
  }
}

}  // namespace

const ConvolutionKernel kDirect{"direct",    packedSize,          pack, cellsPerCall,
                                scratchSize, multiplyAddsPerCell, run};

}  // namespace kakudai
