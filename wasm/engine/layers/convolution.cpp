// A convolution, with the activation, residual sum and pixel shuffle that are fused into it.
#include "engine/layers/convolution.h"

#include "engine/layers/shared/cell_layer.h"

namespace kakudai {
namespace {

class ConvolutionLayer : public CellLayer {
 public:
  ConvolutionLayer(const LayerSource& source, double cost)
      : CellLayer(source),
        filter_(packFilter(lowerFilter(source.graph, source.step, kLanes),
                           takesChannelScale(source.graph.nodes[source.step.node].operation), source)),
        pixelCost_(cost * source.channels) {}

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

std::unique_ptr<Layer> makeConvolution(const LayerSource& source, double cost) {
  return std::make_unique<ConvolutionLayer>(source, cost);
}

std::unique_ptr<Layer> makeLayer(const Convolution& filter, const LayerSource& source) {
  return makeConvolution(source, filter.cost());
}

}  // namespace kakudai
