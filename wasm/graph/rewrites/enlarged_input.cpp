#include "graph/rewrites/enlarged_input.h"

#include "graph/measure.h"

namespace kakudai {

void addEnlargedInput(Graph& graph) {
  const Geometry geometry = measure(graph);
  const int loss = geometry.context - geometry.margin;
  const auto output = static_cast<ValueId>(graph.nodes.size()) - 1;
  graph.nodes.push_back({Crop{loss, loss, loss, loss}, {0}});
  graph.nodes.push_back({Resize{Resize::Kind::Nearest, geometry.scale}, {output + 1}});
  graph.nodes.push_back({Binary{Binary::Kind::Add}, {output, output + 2}});
}

}  // namespace kakudai
