#pragma once

#include <vector>

#include "engine/buffer.h"
#include "engine/layers/layer.h"
#include "kernels/convolution.h"

namespace kakudai {

// A convolution or a transposed one, in the form that its kernel reads.
struct PackedFilter {
  const ConvolutionKernel* kernel = nullptr;
  FilterShape shape;
  int spread = 1;  // see Epilogue
  Buffer weights;
  std::vector<float> bias;
};

// With `direct`, it is packed for that kernel even where Winograd's could run it.
PackedFilter packFilter(const Convolution& filter, bool direct, const LayerSource& source);
PackedFilter packFilter(const Deconvolution& filter, bool direct, const LayerSource& source);

}  // namespace kakudai
