#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "engine/stage.h"
#include "kernels/feature_map.h"
#include "schedule/schedule.h"
#include "workers.h"

namespace kakudai {

// A step as the engine runs it, with its weights made ready.
class Layer {
 public:
  Layer() = default;
  Layer(const Layer&) = delete;
  Layer& operator=(const Layer&) = delete;
  virtual ~Layer() = default;

  // The result may refer to the layer, but not to the schedule.
  [[nodiscard]] virtual Stages makeStages(const Schedule& schedule) const = 0;
  [[nodiscard]] virtual std::size_t bytes() const { return 0; }
  [[nodiscard]] virtual bool usesIntegers() const { return false; }
};

using Layers = std::vector<std::unique_ptr<Layer>>;

// What matrix products are made of, in the layers where there is a choice.
enum class Products : std::uint8_t { Float, Integer };

// What a layer is made from. The graph and the step outlast the layer.
struct LayerSource {
  const Graph& graph;
  const Step& step;
  int channels;  // of its result
  Products products;
  // Whether to transform Winograd's weights anew for each tile, and not keep them. They are seven times as
  // large as the filter.
  bool sparesMemory;
  Workers& workers;
};

// Each operator's file in this folder defines its own `makeLayer`. It is declared here for whichever operator
// is asked for, so there is no list to keep, and a missing one fails the link.
template <Operator Op>
std::unique_ptr<Layer> layerFor(const Op& op, const LayerSource& source) {
  extern std::unique_ptr<Layer> makeLayer(const Op&, const LayerSource&);
  return makeLayer(op, source);
}

constexpr Beyond beyondOf(Padding padding) {
  if (padding == Padding::Zeros) return Beyond::Zeros;
  return padding == Padding::Replicate ? Beyond::Replica : Beyond::Reflection;
}

}  // namespace kakudai
