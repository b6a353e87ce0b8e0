#include "graph/builder.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "graph/bounds.h"
#include "graph/measure.h"
#include "graph/model_error.h"

namespace kakudai {

GraphBuilder::GraphBuilder(int channels, int height, int width) : graph_{{Node{Input{channels}, {}}}} {
  checkedSize(channels, 1, bounds::channels, "the number of channels");
  shapes_ = inferShapes(graph_, height, width);
}

template <Operator Op>
void GraphBuilder::check(Op& op, Shapes inputs) {
  const Signature signature = op.signature();
  if (std::ssize(inputs) < signature.fewest || std::ssize(inputs) > signature.most) {
    throw BadModel("a layer has the wrong number of inputs");
  }
  if (signature.needsMaps && !std::ranges::all_of(inputs, &Shape::spatial)) {
    throw UnsupportedModel("a layer that needs a map gets none");
  }
  op.check(inputs);
  for (std::vector<float>* numbers : op.numbers()) checkNumbers(*numbers);
}

ValueId GraphBuilder::add(Operation operation, std::vector<ValueId> inputs) {
  if (graph_.nodes.size() >= bounds::nodes) throw tooManyLayers();
  Node node{std::move(operation), std::move(inputs)};
  const std::vector<Shape> given = inputShapes(node, shapes_);
  std::visit([&](Operator auto& op) { check(op, given); }, node.operation);
  const Shape result = resultShape(node, given);
  const bool isShares = std::holds_alternative<ChannelShares>(node.operation);
  checkedSize(result.channels, 1, isShares ? bounds::channelShares : bounds::channels,
              "a layer's number of channels");
  shapes_.push_back(result);
  graph_.nodes.push_back(std::move(node));
  return static_cast<ValueId>(graph_.nodes.size()) - 1;
}

ValueId GraphBuilder::combine(Binary::Kind kind, ValueId value, std::vector<float> numbers) {
  return add(Binary{kind}, {value, add(Constant{std::move(numbers)}, {})});
}

void GraphBuilder::checkNumbers(std::vector<float>& numbers) {
  numberCount_ += std::ssize(numbers);
  if (numberCount_ > bounds::weights) throw UnsupportedModel("it has too many weights");
  for (float& number : numbers) {
    if (!std::isfinite(number)) throw BadModel("some of its weights are not numbers");
    // WebAssembly cannot flush denormals, and they are many times slower.
    if (!std::isnormal(number)) number = 0;
  }
}

Graph GraphBuilder::finish(ValueId output) && {
  Graph graph = keepNeeded(std::move(graph_), output);
  measure(graph);  // refuses what is no upscaler
  return graph;
}

void GraphBuilder::drain(const NodeSink& sink) {
  for (; drainedCount_ < graph_.nodes.size(); ++drainedCount_) {
    Node& node = graph_.nodes[drainedCount_];
    sink(node);
    if (auto* convolution = std::get_if<Convolution>(&node.operation))
      convolution->weights = std::vector<float>();
  }
}

Graph keepNeeded(Graph all, ValueId output) {
  if (output == 0) throw UnsupportedModel("its output is its input");
  std::vector<bool> needed(output + 1);
  needed.front() = needed.back() = true;
  for (ValueId id = output; id > 0; --id) {
    if (!needed[id]) continue;
    for (const ValueId input : all.nodes[id].inputs) needed[input] = true;
  }

  Graph graph;
  std::vector<ValueId> renamed(needed.size());
  for (ValueId id = 0; id <= output; ++id) {
    if (!needed[id]) continue;
    renamed[id] = static_cast<ValueId>(graph.nodes.size());
    graph.nodes.push_back(std::move(all.nodes[id]));
    for (ValueId& input : graph.nodes.back().inputs) input = renamed[input];
  }
  return graph;
}

}  // namespace kakudai
