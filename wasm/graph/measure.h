#pragma once

#include "geometry.h"
#include "graph/graph.h"

namespace kakudai {

// Throws UnsupportedModel unless the graph turns a picture into the same picture at a whole scale.
// It leaves `bytesPerPixel` unset, because that depends on which steps are fused.
Geometry measure(const Graph& graph);

// For an input pixel, with every convolution counted as a direct one.
double multiplyAddsPerPixel(const Graph& graph);

}  // namespace kakudai
