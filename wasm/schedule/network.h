#pragma once

#include <vector>

#include "geometry.h"
#include "graph/gates.h"
#include "schedule/fusion.h"

namespace kakudai {

// A graph with all that back ends need of it, whatever the tile's shape.
struct Network {
  // Throws UnsupportedModel for a graph that is no upscaler, or that needs too much memory.
  explicit Network(Graph source);
  // Takes any graph, such as one operation.
  Network(Graph source, const Geometry& given);

  Graph graph;
  FusedGraph fused;
  std::vector<Gate> gates;
  Geometry geometry;

  [[nodiscard]] const Node& nodeOf(const Step& step) const { return graph.nodes[step.node]; }
};

}  // namespace kakudai
