#include "graph/gates.h"

#include <algorithm>

#include "graph/shapes.h"

namespace kakudai {

std::vector<Gate> findGates(const Graph& graph) {
  const std::vector<Shape> shapes = sampleShapes(graph);
  std::vector<bool> averaged(shapes.size());
  std::vector<bool> readByMap(shapes.size());
  for (size_t id = 0; id < shapes.size(); ++id) {
    const Node& node = graph.nodes[id];
    if (shapes[id].spatial) {
      for (const ValueId input : node.inputs) readByMap[input] = true;
    } else {
      averaged[id] = std::holds_alternative<GlobalAverage>(node.operation) ||
                     std::holds_alternative<ChannelShares>(node.operation) ||
                     std::ranges::any_of(node.inputs, [&](ValueId input) -> bool { return averaged[input]; });
    }
  }

  std::vector<Gate> gates;
  for (size_t id = 0; id < shapes.size(); ++id) {
    if (averaged[id] && readByMap[id]) gates.push_back({static_cast<ValueId>(id), shapes[id].channels});
  }
  return gates;
}

}  // namespace kakudai
