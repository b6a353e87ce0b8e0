#include "graph/shapes.h"

namespace kakudai {
namespace {

std::vector<Shape> followShapes(const Graph& graph, int height, int width, bool mustFit) {
  const int channels = std::get<Input>(graph.nodes.front().operation).channels;
  std::vector<Shape> shapes{{channels, checkedSide(height), checkedSide(width), true}};
  for (const Node& node : std::span(graph.nodes).subspan(1)) {
    const std::vector<Shape> inputs = inputShapes(node, shapes);
    if (mustFit && !std::visit([&](const Operator auto& op) { return op.fits(inputs); }, node.operation)) {
      throw UnsupportedModel("a layer gets maps of sizes that it cannot take");
    }
    shapes.push_back(resultShape(node, inputs));
  }
  return shapes;
}

}  // namespace

std::vector<Shape> inputShapes(const Node& node, Shapes shapes) {
  std::vector<Shape> inputs;
  inputs.reserve(node.inputs.size());
  for (const ValueId input : node.inputs) inputs.push_back(shapes[input]);
  return inputs;
}

Shape resultShape(const Node& node, Shapes inputs) {
  return std::visit([&](const Operator auto& op) { return op.shape(inputs); }, node.operation);
}

std::vector<Shape> inferShapes(const Graph& graph, int height, int width) {
  return followShapes(graph, height, width, true);
}

std::vector<Shape> sampleShapes(const Graph& graph) {
  return followShapes(graph, sampleSide, sampleSide, false);
}

}  // namespace kakudai
