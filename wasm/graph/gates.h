#pragma once

#include <vector>

#include "graph/graph.h"

namespace kakudai {

// A value that derives from sums over the whole map, such as a global average, and that a spatial node reads.
// With all of them frozen the network is local. A picture's frozen gates are stored as their channels, one
// gate after another.
struct Gate {
  ValueId value = 0;
  int channels = 0;
};

// In the order of the graph's nodes.
std::vector<Gate> findGates(const Graph& graph);

}  // namespace kakudai
