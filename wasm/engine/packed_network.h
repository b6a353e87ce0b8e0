#pragma once

#include <algorithm>
#include <cstddef>
#include <list>
#include <memory>
#include <vector>

#include "engine/plan.h"
#include "workers.h"

namespace kakudai {

// A network with its weights packed once, and the plans for the tile shapes that it has met.
class PackedNetwork {
 public:
  PackedNetwork(std::shared_ptr<const Network> network, Products products, Workers& workers);

  [[nodiscard]] const Network& network() const { return *network_; }
  [[nodiscard]] std::size_t bytes() const;
  [[nodiscard]] bool usesIntegers() const { return std::ranges::any_of(layers_, &Layer::usesIntegers); }

  // A plan's stages hold the state of the tile that runs, so threads that run tiles side by side each need
  // their own. The plan is valid until that thread's next call.
  const Plan& planFor(const TileShape& tile, int thread = 0);
  void allowThreads(int threads) { plans_.resize(std::max<std::size_t>(plans_.size(), threads)); }

 private:
  std::shared_ptr<const Network> network_;
  Layers layers_;
  std::vector<std::list<Plan>> plans_{1};  // by thread, with the last used first
};

}  // namespace kakudai
