// The two halves of a transformer's block, each with its linear layers and its residual sum.
#include <numbers>

#include "engine/layers/cell_layer.h"
#include "kernels/linear_pair.h"

namespace kakudai {
namespace {

static_assert(WindowAttention::kSide == kCell);

PackedFilter packLinear(ValueId node, const LayerSource& source) {
  return packFilter(lowerLinear(source.graph, node, kLanes), true, source);
}

class LinearPairLayer : public CellLayer {
 public:
  explicit LinearPairLayer(const LayerSource& source)
      : CellLayer(source),
        first_(packLinear(source.step.linears->before, source)),
        second_(packLinear(source.step.linears->after, source)),
        pair_{first_.bias.data(), {}, second_.shape, second_.weights.data()} {}

  LinearPairLayer(const WindowAttention& attention, const LayerSource& source) : LinearPairLayer(source) {
    constexpr float kLog2OfE = std::numbers::log2e_v<float>;
    constexpr int kPairs = kWindowTokens * kWindowTokens;
    for (int index = 0; index < attention.heads * kPairs; ++index) {
      const int key = index % kPairs / kWindowTokens;
      const int query = index % kWindowTokens;
      positionBias_.push_back(attention.bias[index / kPairs * kPairs + query * kWindowTokens + key] *
                              kLog2OfE);
    }
    pair_.attention = {attention.heads, attention.depth, attention.scale * kLog2OfE, positionBias_.data()};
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

std::unique_ptr<Layer> makeLayer(const WindowAttention& attention, const LayerSource& source) {
  return std::make_unique<LinearPairLayer>(attention, source);
}

std::unique_ptr<Layer> makePerceptron(const LayerSource& source) {
  return std::make_unique<LinearPairLayer>(source);
}

}  // namespace kakudai
