#pragma once

#include <vector>

#include "engine/buffer.h"
#include "engine/layers/layer.h"
#include "kernels/convolution.h"
#include "schedule/lowered_filter.h"

namespace kakudai {

// A filter in the form that its kernel reads.
struct PackedFilter {
  const ConvolutionKernel* kernel = nullptr;
  FilterShape shape;
  int spread = 1;  // see Epilogue
  Beyond beyond = Beyond::Zeros;
  std::vector<float> bias;
  // One of the two is empty. Weights that are kept unpacked are packed for each tile, into the shared buffer.
  Buffer weights;
  std::vector<float> unpacked;

  [[nodiscard]] bool usesIntegers() const { return shape.multiplier == &kIntegerMultiplier; }
  [[nodiscard]] int blocks() const { return divideUp(shape.columns, kBlockColumns); }
  void packBlock(int block, float* packed) const {
    kernel->pack(shape, unpacked.data(), block * kBlockColumns, packed);
  }
};

// With `direct`, it is packed for that kernel even where Winograd's could run it.
PackedFilter packFilter(LoweredFilter filter, bool direct, const LayerSource& source);

}  // namespace kakudai
