#pragma once

#include "graph/graph.h"

namespace kakudai {

// A network between two of one shape, with this share of the second's weights. Real-ESRGAN sets its denoising
// so.
Graph mixWeights(Graph first, Graph second, float share);

}  // namespace kakudai
