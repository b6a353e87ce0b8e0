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

  // They may refer to the layer, but not to the schedule.
  [[nodiscard]] virtual Stages makeStages(const Schedule& schedule) const = 0;
  [[nodiscard]] virtual std::size_t bytes() const { return 0; }
};

using Layers = std::vector<std::unique_ptr<Layer>>;

// What matrix products are made of, in the layers where there is a choice.
enum class Products : std::uint8_t { Float, Integer };

// The graph and the step outlast the layer.
struct LayerSource {
  const Graph& graph;
  const Step& step;
  int channels;  // of its result
  Products products;
  // Winograd's weights are seven times as large as the filter. Then they are made anew for each tile.
  bool sparesMemory;
  Workers& workers;
};

// The engine's kernel for each operator.
std::unique_ptr<Layer> makeLayer(const Input& input, const LayerSource& source);
std::unique_ptr<Layer> makeLayer(const Constant& constant, const LayerSource& source);
std::unique_ptr<Layer> makeLayer(const Convolution& filter, const LayerSource& source);
std::unique_ptr<Layer> makeLayer(const Deconvolution& filter, const LayerSource& source);
std::unique_ptr<Layer> makeLayer(const DepthwiseConvolution& filter, const LayerSource& source);
std::unique_ptr<Layer> makeLayer(const Activation& activation, const LayerSource& source);
std::unique_ptr<Layer> makeLayer(const Binary& binary, const LayerSource& source);
std::unique_ptr<Layer> makeLayer(const Crop& crop, const LayerSource& source);
std::unique_ptr<Layer> makeLayer(const Concat& concat, const LayerSource& source);
std::unique_ptr<Layer> makeLayer(const PixelShuffle& shuffle, const LayerSource& source);
std::unique_ptr<Layer> makeLayer(const PixelUnshuffle& unshuffle, const LayerSource& source);
std::unique_ptr<Layer> makeLayer(const Resize& resize, const LayerSource& source);
std::unique_ptr<Layer> makeLayer(const GlobalAverage& average, const LayerSource& source);
std::unique_ptr<Layer> makeLayer(const AveragePool& pool, const LayerSource& source);
std::unique_ptr<Layer> makeLayer(const LayerNorm& norm, const LayerSource& source);
std::unique_ptr<Layer> makeLayer(const WindowAttention& attention, const LayerSource& source);

constexpr Beyond beyondOf(Padding padding) {
  if (padding == Padding::Zeros) return Beyond::Zeros;
  return padding == Padding::Replicate ? Beyond::Replica : Beyond::Reflection;
}

// For a step that has linear layers around a GELU.
std::unique_ptr<Layer> makePerceptron(const LayerSource& source);

}  // namespace kakudai
