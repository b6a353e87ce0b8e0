#include "engine/packed_network.h"

#include <algorithm>
#include <utility>

#include "graph/shapes.h"

namespace kakudai {
namespace {

// A row of tiles has up to five shapes, for each of two planes or turns, and one more serves sampling.
constexpr std::size_t kKeptPlans = 11;

// Packed for Winograd, these take 170 MB. ESRGAN with 6 blocks has fewer, and with 23 three times as many.
constexpr std::size_t kMostPackedWeights = 6'000'000;

std::size_t countWeights(const Graph& graph) {
  std::size_t count = 0;
  for (const Node& node : graph.nodes) {
    if (const auto* filter = std::get_if<Convolution>(&node.operation)) count += filter->weights.size();
  }
  return count;
}

}  // namespace

PackedNetwork::PackedNetwork(std::shared_ptr<const Network> network, Products products, Workers& workers)
    : network_(std::move(network)) {
  const std::vector<Shape> shapes = sampleShapes(network_->graph);
  const bool sparesMemory = countWeights(network_->graph) > kMostPackedWeights;
  for (const Step& step : network_->fused.steps) {
    const Shape& shape = shapes[step.result];
    // A gate's layers stay on floats: an error there would tint the whole picture, and they take no time.
    const LayerSource source{network_->graph, step,
                             shape.channels,  shape.spatial ? products : Products::Float,
                             sparesMemory,    workers};
    layers_.push_back(std::visit([&](const Operator auto& op) { return layerFor(op, source); },
                                 network_->nodeOf(step).operation));
  }
}

std::size_t PackedNetwork::bytes() const {
  std::size_t bytes = 0;
  for (const auto& layer : layers_) bytes += layer->bytes();
  return bytes;
}

const Plan& PackedNetwork::planFor(const TileShape& tile, int thread) {
  std::list<Plan>& plans = plans_[thread];
  const auto found =
      std::ranges::find_if(plans, [&](const Plan& plan) { return plan.schedule.tile == tile; });
  if (found != plans.end()) {
    plans.splice(plans.begin(), plans, found);
  } else {
    plans.push_front(makePlan(*network_, layers_, tile));
    if (plans.size() > kKeptPlans) plans.pop_back();
  }
  return plans.front();
}

}  // namespace kakudai
