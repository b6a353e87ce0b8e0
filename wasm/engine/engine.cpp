#include "engine/engine.h"

namespace kakudai {

void Engine::start(PackedNetwork& packed, Inference& inference) {
  stop();
  isDepthFirst_ = DepthFirstRunner::suits(packed.network().geometry, inference);
  if (isDepthFirst_) return depthFirst_.start(packed, inference);
  const Plan& plan = packed.planFor(byLayers_.shapeOf(inference));
  byLayers_.reserveForLargestTile(packed.network().geometry, plan);
  byLayers_.start(packed.network(), plan, inference);
}

void Engine::stop() {
  byLayers_.stop();
  depthFirst_.stop();
}

Statistics Engine::statistics() const {
  Statistics statistics = byLayers_.profiler().statistics();
  statistics.multiplyAdds += depthFirst_.multiplyAdds();
  return statistics;
}

}  // namespace kakudai
