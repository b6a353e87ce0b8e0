#include "engine/network.h"

#include <algorithm>
#include <utility>

#include "engine/handover.h"
#include "graph/overloaded.h"

namespace kakudai {
namespace {

// A picture has up to four tile shapes, each transposed too, and one for sampling.
constexpr std::size_t kKeptPlans = 9;

Graph withoutWeights(const Graph& graph) {
  const auto strip = [](auto filter) -> Operation {
    filter.weights = std::vector<float>();
    return filter;
  };
  Graph bare;
  for (const Node& node : graph.nodes) {
    bare.nodes.push_back({std::visit(Overloaded{[&](const Convolution& filter) { return strip(filter); },
                                                [&](const Deconvolution& filter) { return strip(filter); },
                                                [](const auto& other) -> Operation { return other; }},
                                     node.operation),
                          node.inputs});
  }
  return bare;
}

std::vector<float> leakOf(const Operation& operation, int channels) {
  std::vector<float> leak(roundUp(channels, kLanes));
  const auto* activation = std::get_if<Activation>(&operation);
  if (activation == nullptr || activation->kind != Activation::Kind::Leaky) return leak;
  for (int channel = 0; channel < channels; ++channel) {
    leak[channel] = activation->slopes[activation->slopes.size() == 1 ? 0 : channel] - 1;
  }
  return leak;
}

Program compile(const Graph& graph, Workers& workers) {
  const FusedGraph fused = fuse(graph);
  const std::vector<Shape> shapes = sampleShapes(graph);
  Program program{withoutWeights(graph), {}, fused.output, findGates(graph), {}};
  for (const Step& step : fused.steps) {
    const int channels = shapes[step.result].channels;
    program.layers.push_back({step, packFilter(graph.nodes[step.node].operation, workers),
                              leakOf(graph.nodes[step.activation.value_or(step.node)].operation, channels)});
    program.ones.resize(std::max<std::size_t>(program.ones.size(), roundUp(channels, kLanes)), 1);
  }
  return program;
}

}  // namespace

Network::Network(const Graph& graph, const Measures& measures, Workers& workers)
    : program_(compile(graph, workers)), measures_(measures) {}

std::size_t Network::bytes() const {
  std::size_t floats = 0;
  for (const Layer& layer : program_.layers) floats += layer.filter ? layer.filter->weights.size() : 0;
  return floats * sizeof(float);
}

const Plan& Network::planFor(const TileShape& shape) const {
  const auto found = std::ranges::find(plans_, shape, &Plan::shape);
  if (found != plans_.end()) {
    plans_.splice(plans_.begin(), plans_, found);
  } else {
    Plan plan = makePlan(program_, shape);
    if (shape.handsOver) planHandover(program_, measures_, plan);
    plans_.push_front(std::move(plan));
    if (plans_.size() > kKeptPlans) plans_.pop_back();
  }
  return plans_.front();
}

}  // namespace kakudai
