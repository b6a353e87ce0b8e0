#pragma once

#include <cstddef>
#include <list>
#include <memory>

#include "engine/plan.h"
#include "workers.h"

namespace kakudai {

// A network with its weights packed once, and the plans for the tile shapes that it has met.
class PackedNetwork {
 public:
  PackedNetwork(std::shared_ptr<const Network> network, Products products, Workers& workers);

  [[nodiscard]] const Network& network() const { return *network_; }
  [[nodiscard]] std::size_t bytes() const;

  // Valid until the next call.
  const Plan& planFor(const TileShape& tile);

 private:
  std::shared_ptr<const Network> network_;
  Layers layers_;
  std::list<Plan> plans_;  // the last used first
};

}  // namespace kakudai
