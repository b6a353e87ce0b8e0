#include "engine/packed_network.h"

#include <algorithm>
#include <utility>

#include "engine/handover.h"
#include "graph/shapes.h"

namespace kakudai {
namespace {

// A picture has up to four tile shapes, each transposed too, and one for sampling.
constexpr std::size_t kKeptPlans = 9;

}  // namespace

PackedNetwork::PackedNetwork(std::shared_ptr<const Network> network, Workers& workers)
    : network_(std::move(network)) {
  const std::vector<Shape> shapes = sampleShapes(network_->graph);
  for (const Step& step : network_->fused.steps) {
    const LayerSource source{network_->graph, step, shapes[step.result].channels, workers};
    layers_.push_back(std::visit([&](const Operator auto& op) { return makeLayer(op, source); },
                                 network_->nodeOf(step).operation));
  }
}

std::size_t PackedNetwork::bytes() const {
  std::size_t bytes = 0;
  for (const auto& layer : layers_) bytes += layer->bytes();
  return bytes;
}

const Plan& PackedNetwork::planFor(const TileShape& tile, bool handsOver) {
  const auto found = std::ranges::find_if(
      plans_, [&](const Plan& plan) { return plan.schedule.tile == tile && plan.handsOver == handsOver; });
  if (found != plans_.end()) {
    plans_.splice(plans_.begin(), plans_, found);
  } else {
    Plan plan = makePlan(*network_, layers_, tile);
    if (handsOver) planHandover(*network_, layers_, plan);
    plans_.push_front(std::move(plan));
    if (plans_.size() > kKeptPlans) plans_.pop_back();
  }
  return plans_.front();
}

}  // namespace kakudai
