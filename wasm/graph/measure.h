#pragma once

#include "geometry.h"
#include "graph/graph.h"

namespace kakudai {

// Throws UnsupportedModel unless the graph turns a picture into the same picture at a whole scale.
// It leaves the memory to the schedule, which knows what is stored.
Geometry measure(const Graph& graph);

}  // namespace kakudai
