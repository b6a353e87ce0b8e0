#include "schedule/fusion.h"

#include <algorithm>

#include "graph/shapes.h"

namespace kakudai {
namespace {

class Fuser {
 public:
  explicit Fuser(const Graph& graph)
      : nodes_(graph.nodes), shapes_(sampleShapes(graph)), readers_(nodes_.size()), stored_(nodes_.size()) {
    for (const Node& node : nodes_) {
      for (const ValueId input : node.inputs) ++readers_[input];
    }
  }

  // From the output backwards, so that a node gets a step only if some step reads it from memory.
  FusedGraph run() {
    const auto last = static_cast<ValueId>(nodes_.size()) - 1;
    FusedGraph fused{{}, read(last, false)};
    for (ValueId value = last; value >= 0; --value) {
      if (stored_[value]) fused.steps.push_back(stepFor(value));
    }
    std::reverse(fused.steps.begin(), fused.steps.end());
    return fused;
  }

 private:
  template <typename Op>
  [[nodiscard]] bool is(ValueId value, typename Op::Kind kind) const {
    const auto* operation = std::get_if<Op>(&nodes_[value].operation);
    return operation != nullptr && operation->kind == kind;
  }

  [[nodiscard]] bool isConvolution(ValueId value) const {
    const Operation& operation = nodes_[value].operation;
    return std::holds_alternative<Convolution>(operation) || std::holds_alternative<Deconvolution>(operation);
  }

  // Which input of a product is a factor for each channel of the other.
  [[nodiscard]] std::optional<int> scaleSide(ValueId value) const {
    if (!is<Binary>(value, Binary::Kind::Multiply)) return {};
    const std::vector<ValueId>& inputs = nodes_[value].inputs;
    for (const int side : {0, 1}) {
      const Shape& scale = shapes_[inputs[side]];
      const Shape& map = shapes_[inputs[1 - side]];
      if (!scale.spatial && map.spatial && scale.channels == map.channels) return side;
    }
    return {};
  }

  Operand read(ValueId value, bool withScale) {
    Operand operand{value, {}, {}};
    for (;;) {
      const Node& node = nodes_[operand.value];
      if (const auto* crop = std::get_if<Crop>(&node.operation)) {
        const Crop& outer = operand.crop;
        operand.crop = {outer.top + crop->top, outer.left + crop->left, outer.bottom + crop->bottom,
                        outer.right + crop->right};
        operand.value = node.inputs[0];
      } else if (const auto side = scaleSide(operand.value); side && withScale && !operand.channelScale) {
        operand.channelScale = node.inputs[*side];
        stored_[node.inputs[*side]] = true;
        operand.value = node.inputs[1 - *side];
      } else {
        stored_[operand.value] = true;
        return operand;
      }
    }
  }

  // Whether the convolution before a pixel shuffle should store its sums already shuffled. It then computes
  // whole vectors of four channels for each output pixel, which would be mostly padding with fewer than
  // three.
  [[nodiscard]] bool spreads(ValueId shuffle) const {
    const Node& source = nodes_[nodes_[shuffle].inputs[0]];
    const auto* filter = std::get_if<Convolution>(&source.operation);
    return filter != nullptr && filter->stride == 1 && !isAttention(source.inputs[0]) &&
           shapes_[shuffle].channels >= 3;
  }

  // Whether a value is a convolution times a constant, which can go into the weights. Not for linear layers:
  // `absorbLinears` may pair those, and `lowerLinear` applies no factors.
  [[nodiscard]] bool scalesFilter(ValueId value) const {
    const std::vector<ValueId>& inputs = nodes_[value].inputs;
    return is<Binary>(value, Binary::Kind::Multiply) && isConvolution(inputs[0]) && !isLinear(inputs[0]) &&
           std::holds_alternative<Constant>(nodes_[inputs[1]].operation) &&
           shapes_[inputs[0]] == shapes_[value];
  }

  // Whether a convolution can read a value's parts where they lie. Each must start at a whole vector of four.
  [[nodiscard]] bool isJoined(ValueId value) const {
    const Node& node = nodes_[value];
    const auto isWholeVectors = [&](ValueId part) { return shapes_[part].channels % 4 == 0; };
    return std::holds_alternative<Concat>(node.operation) && node.inputs.size() <= kMostJoinedInputs &&
           std::all_of(node.inputs.begin(), node.inputs.end() - 1, isWholeVectors);
  }

  // Extends a step backwards from `value` until it reaches a convolution, if it can.
  [[nodiscard]] std::optional<Step> absorb(Step step, ValueId value) const {  // NOLINT(misc-no-recursion)
    if (value != step.result && readers_[value] != 1) return {};
    if (isConvolution(value)) {
      step.node = value;
      return step;
    }
    const std::vector<ValueId>& inputs = nodes_[value].inputs;
    if (const auto* shuffle = std::get_if<PixelShuffle>(&nodes_[value].operation);
        shuffle && spreads(value)) {
      step.shuffle = shuffle->factor;
      return absorb(step, inputs[0]);
    }
    if (scalesFilter(value)) {
      step.factors = inputs[1];
      return absorb(step, inputs[0]);
    }
    if (!step.activation && is<Activation>(value, Activation::Kind::Leaky)) {
      step.activation = value;
      return absorb(step, inputs[0]);
    }
    if (!step.residual && is<Binary>(value, Binary::Kind::Add) && shapes_[inputs[0]] == shapes_[inputs[1]]) {
      step.residualFirst = step.activation.has_value();
      // The later input first: the earlier one is usually the skip.
      const auto [earlier, later] = std::minmax(inputs[0], inputs[1]);
      step.residual = Operand{earlier, {}, {}};
      if (auto fused = absorb(step, later)) return fused;
      step.residual = Operand{later, {}, {}};
      return absorb(step, earlier);
    }
    return {};
  }

  [[nodiscard]] bool isLinear(ValueId value) const {
    const auto* filter = std::get_if<Convolution>(&nodes_[value].operation);
    return filter != nullptr && filter->kernel == 1 && filter->stride == 1 && shapes_[value].spatial;
  }

  // Extends a step that ends in a linear layer back to the one before it.
  void absorbLinears(Step& step) const {
    if (isLinear(step.node)) {
      const ValueId middle = nodes_[step.node].inputs[0];
      if (readers_[middle] != 1 || !(isAttention(middle) || is<Activation>(middle, Activation::Kind::Gelu)))
        return;
      const ValueId before = nodes_[middle].inputs[0];
      if (readers_[before] != 1 || !isLinear(before)) return;
      step.linears = {before, step.node};
      step.node = middle;
    } else if (isAttention(step.node)) {
      throw UnsupportedModel("its attention does not lie between two linear layers");
    }
  }

  [[nodiscard]] bool isAttention(ValueId value) const {
    return std::holds_alternative<WindowAttention>(nodes_[value].operation);
  }

  Step stepFor(ValueId value) {
    Step plain;
    plain.node = plain.result = value;
    Step step = absorb(plain, value).value_or(plain);
    if (step.shuffle == 1) absorbLinears(step);
    step.window = nodes_[step.node].window();
    step.window.spread *= step.shuffle;
    const Node& node = nodes_[step.linears ? step.linears->before : step.node];
    if (isConvolution(step.node) && isJoined(node.inputs[0])) {
      for (const ValueId part : nodes_[node.inputs[0]].inputs) step.inputs.push_back(read(part, false));
    } else {
      for (const ValueId input : node.inputs)
        step.inputs.push_back(read(input, takesChannelScale(node.operation)));
    }
    if (step.residual) step.residual = read(step.residual->value, true);
    return step;
  }

  const std::vector<Node>& nodes_;
  std::vector<Shape> shapes_;
  std::vector<int> readers_;
  std::vector<bool> stored_;
};

}  // namespace

std::vector<ValueId> Step::reads() const {
  std::vector<ValueId> values;
  const auto add = [&](const Operand& operand) {
    values.push_back(operand.value);
    if (operand.channelScale) values.push_back(*operand.channelScale);
  };
  std::ranges::for_each(inputs, add);
  if (residual) add(*residual);
  return values;
}

FusedGraph fuse(const Graph& graph) { return Fuser(graph).run(); }

bool takesChannelScale(const Operation& operation) {
  if (const auto* filter = std::get_if<Convolution>(&operation))
    return filter->kernel == 1 || filter->stride > 1;
  if (const auto* filter = std::get_if<Deconvolution>(&operation)) return filter->kernel <= filter->stride;
  return false;
}

}  // namespace kakudai
