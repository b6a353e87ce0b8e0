#pragma once

#include "geometry.h"
#include "graph/graph.h"

namespace kakudai {

// Throws UnsupportedModel unless the graph turns a picture into the same picture at a whole scale.
// It leaves `bytesPerPixel` unset, because that depends on which steps are fused.
Geometry measure(const Graph& graph);

}  // namespace kakudai
