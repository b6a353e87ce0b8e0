#pragma once

#include "graph/graph.h"
#include "measures.h"

namespace kakudai {

// Throws UnsupportedModel unless the graph turns a picture into the same picture at a whole scale.
Measures measure(const Graph& graph);

// Adds the input, enlarged by nearest neighbour, to the output. Real-CUGAN 4× leaves that out of its files.
void addEnlargedInput(Graph& graph);

}  // namespace kakudai
