// Convolutions and transposed ones, with what is fused into them.
#include "engine/layers/cell_layer.h"

namespace kakudai {
namespace {

class ConvolutionLayer : public CellLayer {
 public:
  template <typename Kind>
  ConvolutionLayer(const Kind& filter, const LayerSource& source)
      : CellLayer(source),
        filter_(packFilter(lowerFilter(source.graph, source.step, kLanes),
                           takesGain(source.graph.nodes[source.step.node].operation), source)),
        pixelCost_(filter.cost() * source.channels) {}

  [[nodiscard]] std::size_t bytes() const override {
    return (filter_.weights.size() + filter_.unpacked.size()) * sizeof(float);
  }

  [[nodiscard]] Costs costs() const override {
    const ConvolutionKernel& kernel = *filter_.kernel;
    const FilterShape& shape = filter_.shape;
    const int side = kCell * filter_.spread;
    return {{kernel.name, shape.kernel, shape.inputs, shape.columns,
             static_cast<double>(kernel.multiplyAddsPerCell(shape)), pixelCost_ * side * side},
            kernel.cellsPerCall(shape),
            kernel.scratchSize(shape)};
  }

  void run(const ConvolutionCall& call, std::span<const Cell> cells, float* scratch) const override {
    filter_.kernel->run(call, cells, scratch);
  }

 private:
  [[nodiscard]] const PackedFilter& first() const override { return filter_; }
  [[nodiscard]] const PackedFilter& last() const override { return filter_; }

  PackedFilter filter_;
  double pixelCost_;
};

}  // namespace

std::unique_ptr<Layer> makeLayer(const Convolution& filter, const LayerSource& source) {
  return std::make_unique<ConvolutionLayer>(filter, source);
}

std::unique_ptr<Layer> makeLayer(const Deconvolution& filter, const LayerSource& source) {
  return std::make_unique<ConvolutionLayer>(filter, source);
}

}  // namespace kakudai
