#pragma once

#include <vector>

#include "engine/buffer.h"
#include "graph/graph.h"
#include "kernels/convolution.h"
#include "workers.h"

namespace kakudai {

// A convolution or a transposed one, in the form that its kernel reads.
struct PackedFilter {
  const ConvolutionKernel* kernel = nullptr;
  FilterShape shape;
  int spread = 1;  // see Epilogue
  int shift = 0;
  Buffer weights;
  std::vector<float> bias;
};

// With `direct`, it is packed for that kernel even where Winograd's could run it.
PackedFilter packFilter(const Convolution& filter, bool direct, Workers& workers);
PackedFilter packFilter(const Deconvolution& filter, bool direct, Workers& workers);

}  // namespace kakudai
