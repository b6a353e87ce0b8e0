#include "engine/layers/shared/linear_pair_layer.h"

#include <utility>

#include "engine/layers/shared/cell_layer.h"
#include "kernels/linear_pair.h"

namespace kakudai {
namespace {

PackedFilter packLinear(ValueId node, const LayerSource& source) {
  return packFilter(lowerLinear(source.graph, node, kLanes), true, source);
}

class LinearPairLayer : public CellLayer {
 public:
  LinearPairLayer(const LayerSource& source, std::optional<Attention> attention,
                  std::vector<float> positionBias)
      : CellLayer(source),
        first_(packLinear(source.step.linears->before, source)),
        second_(packLinear(source.step.linears->after, source)),
        positionBias_(std::move(positionBias)),
        pair_{first_.bias.data(), attention, second_.shape, second_.weights.data()} {
    if (pair_.attention) pair_.attention->positionBias = positionBias_.data();
  }

  [[nodiscard]] std::size_t bytes() const override {
    return (first_.weights.size() + second_.weights.size() + positionBias_.size()) * sizeof(float);
  }

  [[nodiscard]] Costs costs() const override {
    const double attending =
        pair_.attention ? WindowAttention::cost() * kWindowTokens * second_.shape.inputs : 0;
    const double work = static_cast<double>(kDirect.multiplyAddsPerCell(first_.shape) +
                                            kDirect.multiplyAddsPerCell(second_.shape)) +
                        attending;
    // A few million multiply-adds are worth a task.
    const int cells = std::max(static_cast<int>(4e6 / work), 1);
    return {{pair_.attention ? "attention" : "perceptron", 1, first_.shape.inputs, first_.shape.columns, work,
             work},
            cells,
            pair_.scratchSize(first_.shape)};
  }

  void run(const ConvolutionCall& call, std::span<const Cell> cells, float* scratch) const override {
    pair_.run(call, cells, scratch);
  }

 private:
  [[nodiscard]] const PackedFilter& first() const override { return first_; }
  [[nodiscard]] const PackedFilter& last() const override { return second_; }

  PackedFilter first_;
  PackedFilter second_;
  std::vector<float> positionBias_;
  LinearPair pair_;
};

}  // namespace

std::unique_ptr<Layer> makeLinearPair(const LayerSource& source, std::optional<Attention> attention,
                                      std::vector<float> positionBias) {
  return std::make_unique<LinearPairLayer>(source, attention, std::move(positionBias));
}

}  // namespace kakudai
