#pragma once

#include "graph/graph.h"

namespace kakudai {

// The operation for a filter whose `inputs` are those of one group. Groups of several channels become one
// convolution with zeros between them, which runs on the fastest kernels.
Operation groupedConvolution(Filter filter, int groups);

}  // namespace kakudai
