#include "graph/builder.h"

#include <algorithm>
#include <cmath>
#include <string>
#include <utility>

#include "graph/bounds.h"
#include "graph/measure.h"
#include "graph/model_error.h"
#include "graph/overloaded.h"

namespace kakudai {
namespace {

bool takesInputs(const Operation& operation, size_t count) {
  if (std::holds_alternative<Constant>(operation)) return count == 0;
  if (std::holds_alternative<Binary>(operation)) return count == 2;
  if (std::holds_alternative<Concat>(operation)) return count >= 1;
  return count == 1;
}

bool worksOnVectors(const Operation& operation) {
  if (const auto* filter = std::get_if<Convolution>(&operation)) {
    return filter->kernel == 1 && filter->stride == 1 && filter->pad == 0;
  }
  return std::holds_alternative<Activation>(operation) || std::holds_alternative<Binary>(operation);
}

void checkFactor(int factor) { checkedSize(factor, 1, bounds::factor, "a layer's factor"); }

}  // namespace

int checkedSize(double value, int low, int high, const char* what) {
  if (value >= low && value <= high && value == std::floor(value)) return static_cast<int>(value);
  throw UnsupportedModel(std::string(what) + " is not a whole number from " + std::to_string(low) + " to " +
                         std::to_string(high));
}

GraphBuilder::GraphBuilder(int channels, int height, int width) : graph_{{Node{Input{channels}, {}}}} {
  checkedSize(channels, 1, bounds::channels, "the number of channels");
  shapes_ = inferShapes(graph_, height, width);
}

ValueId GraphBuilder::add(Operation operation, std::vector<ValueId> inputs) {
  if (graph_.nodes.size() >= bounds::nodes) throw UnsupportedModel("it has too many layers");
  Node node{std::move(operation), std::move(inputs)};
  check(node);
  const Shape result = resultShape(node, shapes_);
  checkedSize(result.channels, 1, bounds::channels, "a layer's number of channels");
  shapes_.push_back(result);
  graph_.nodes.push_back(std::move(node));
  return static_cast<ValueId>(graph_.nodes.size()) - 1;
}

ValueId GraphBuilder::combine(Binary::Kind kind, ValueId value, std::vector<float> numbers) {
  return add(Binary{kind}, {value, add(Constant{std::move(numbers)}, {})});
}

void GraphBuilder::check(Node& node) {
  if (!takesInputs(node.operation, node.inputs.size()))
    throw BadModel("a layer has the wrong number of inputs");
  if (node.inputs.size() > bounds::nodeInputs) throw UnsupportedModel("a layer has too many inputs");
  const bool readsOnlyMaps =
      std::ranges::all_of(node.inputs, [&](ValueId id) { return shapes_[id].spatial; });
  if (!readsOnlyMaps && !worksOnVectors(node.operation))
    throw UnsupportedModel("a layer that needs a map gets none");

  std::visit(Overloaded{
                 [&](Constant& constant) { checkNumbers(constant.values); },
                 [&](Convolution& filter) { checkFilter(filter); },
                 [&](Deconvolution& filter) { checkFilter(filter); },
                 [&](Activation& activation) {
                   checkNumbers(activation.slopes);
                   const size_t count = activation.slopes.size();
                   if (activation.kind == Activation::Kind::Leaky && count != 1 &&
                       std::cmp_not_equal(count, shapes_[node.inputs.front()].channels)) {
                     throw BadModel("a layer's slopes do not match its channels");
                   }
                   if (!(activation.low <= activation.high))
                     throw BadModel("a layer clips to an empty range");
                 },
                 [](Crop& crop) {
                   for (const int side : {crop.top, crop.left, crop.bottom, crop.right}) {
                     checkedSize(side, 0, bounds::side, "a layer's crop");
                   }
                 },
                 [](PixelShuffle& shuffle) { checkFactor(shuffle.factor); },
                 [](PixelUnshuffle& unshuffle) { checkFactor(unshuffle.factor); },
                 [](Resize& resize) { checkFactor(resize.factor); },
                 [](auto&) {},
             },
             node.operation);
}

void GraphBuilder::checkFilter(Filter& filter) {
  checkedSize(filter.inputs, 1, bounds::channels, "a layer's number of channels");
  checkedSize(filter.outputs, 1, bounds::channels, "a layer's number of channels");
  checkedSize(filter.kernel, 1, bounds::kernel, "a layer's kernel size");
  checkedSize(filter.pad, 0, filter.kernel - 1, "a layer's padding");
  checkFactor(filter.stride);
  if (filter.bias.empty()) filter.bias.resize(filter.outputs);
  const auto count = std::int64_t{filter.outputs} * filter.inputs * filter.kernel * filter.kernel;
  if (std::cmp_not_equal(filter.weights.size(), count) ||
      std::cmp_not_equal(filter.bias.size(), filter.outputs)) {
    throw BadModel("a layer's weights do not match its size");
  }
  checkNumbers(filter.weights);
  checkNumbers(filter.bias);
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
  if (output == 0) throw UnsupportedModel("its output is its input");
  std::vector<bool> needed(output + 1);
  needed.front() = needed.back() = true;
  for (ValueId id = output; id > 0; --id) {
    if (!needed[id]) continue;
    for (const ValueId input : graph_.nodes[id].inputs) needed[input] = true;
  }

  Graph graph;
  std::vector<ValueId> renamed(needed.size());
  for (ValueId id = 0; id <= output; ++id) {
    if (!needed[id]) continue;
    renamed[id] = static_cast<ValueId>(graph.nodes.size());
    graph.nodes.push_back(std::move(graph_.nodes[id]));
    for (ValueId& input : graph.nodes.back().inputs) input = renamed[input];
  }
  measure(graph);  // refuses what is no upscaler
  return graph;
}

}  // namespace kakudai
