#include "kernels/cell_rows.h"

#include <algorithm>

#include "kernels/finish.h"

namespace kakudai {
namespace {

// One tap of a cell's row, which starts at this input pixel, into the matrix's columns from `level` on.
template <bool kInside>
void gatherTap(const ConvolutionCall& call, const FeatureMap& part, const Cell& start, int level,
               float* matrixRow) {
  const FeatureMap input = part;  // the compiler knows that stores cannot change a local copy
  const float* const scales = call.inputScale;
  const int stride = call.shape.stride;
  const int channels = input.pixelStride();
  const float* const first = kInside ? input.at(start.image, start.y, start.x) : nullptr;
  for (int channel = 0; channel < channels; channel += kLanes) {
    const Float4 scale = load(scales + channel);
    float* const to = matrixRow + columnOffset(level + channel);
    for (int x = 0; x < kCell; ++x) {
      Float4 value{};
      if constexpr (kInside) {
        value = load(first + channel + x * stride * channels);
      } else if (const float* const from =
                     input.atOrBeyond(start.image, start.y, start.x + x * stride, call.beyond)) {
        value = load(from + channel);
      }
      store(to + x * kChunk, value * scale);
    }
  }
}

[[gnu::noinline]] void gather(const ConvolutionCall& call, const Cell& cell, int row, float* matrixRow) {
  const FilterShape shape = call.shape;
  const int top = (cell.y + row) * shape.stride - call.pad.y;
  const int left = cell.x * shape.stride - call.pad.x;
  const int width = (kCell - 1) * shape.stride + shape.kernel;
  for (int part = 0, first = 0; part < call.inputCount; first += call.inputs[part++].pixelStride()) {
    const FeatureMap& input = call.inputs[part];
    for (int y = top, level = first; y < top + shape.kernel; ++y) {
      const bool inside = input.containsRun(y, left, width);
      if (inside) prefetch(input.at(cell.image, y, left), width * input.pixelStride());
      for (int x = left; x < left + shape.kernel; ++x, level += shape.inputs) {
        if (inside) {
          gatherTap<true>(call, input, {cell.image, y, x}, level, matrixRow);
        } else {
          gatherTap<false>(call, input, {cell.image, y, x}, level, matrixRow);
        }
      }
    }
  }
}

// The pixels of a map that one row of a cell is spread over.
void prefetchSpread(const Epilogue& epilogue, const FeatureMap& map, const Cell& cell, int row) {
  const int left = std::max(epilogue.columnOf(cell.x), 0);
  const int right = std::min(epilogue.columnOf(cell.x + kCell), map.width);
  for (int dy = 0; dy < epilogue.spread; ++dy) {
    const int y = epilogue.rowOf(cell.y + row, dy);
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

}  // namespace

void gatherGroup(const ConvolutionCall& call, const Cell& cell, int row, float* group) {
  for (int index = 0; index < kRowsPerGroup; ++index)
    gather(call, cell, row + index, group + index * kCell * kChunk);
}

void scatterGroup(const Epilogue& epilogue, const Cell& cell, int row, const float* group) {
  for (int index = 0; index < kRowsPerGroup; ++index) {
    withResidual(epilogue.residualMode, [&]<Residual kResidual>() {
      scatter<kResidual>(epilogue, cell, row + index, group + index * kCell * kChunk);
    });
  }
}

}  // namespace kakudai
