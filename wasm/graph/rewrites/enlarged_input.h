#pragma once

#include "graph/graph.h"

namespace kakudai {

// Adds the input, enlarged by nearest neighbour, to the output. Real-CUGAN 4× leaves that out of its files.
void addEnlargedInput(Graph& graph);

}  // namespace kakudai
