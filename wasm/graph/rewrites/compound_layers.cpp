#include "graph/rewrites/compound_layers.h"

#include <cmath>
#include <numbers>
#include <optional>

#include "graph/rewrites/channel_layers.h"

namespace kakudai {
namespace {

bool isNumber(const GraphBuilder& builder, ValueId value, float number) {
  const auto* constant = std::get_if<Constant>(&builder.node(value).operation);
  return constant != nullptr && constant->values.size() == 1 &&
         std::abs(constant->values[0] - number) < 1e-6F;
}

// The left operand of `value`, if that is such arithmetic with this number.
std::optional<ValueId> leftOf(const GraphBuilder& builder, ValueId value, Binary::Kind kind, float number) {
  const Node& node = builder.node(value);
  if (node.operation != Operation{Binary{kind}} || !isNumber(builder, node.inputs[1], number)) return {};
  return node.inputs[0];
}

// The x of x * (erf(x / sqrt 2) + 1).
std::optional<ValueId> argumentOfTwiceGelu(const GraphBuilder& builder, ValueId value) {
  const Node& product = builder.node(value);
  if (product.operation != Operation{Binary{Binary::Kind::Multiply}}) return {};
  const auto erf = leftOf(builder, product.inputs[1], Binary::Kind::Add, 1);
  if (!erf || builder.node(*erf).operation != Operation{Activation{Activation::Kind::Erf, {}}}) return {};
  const auto x =
      leftOf(builder, builder.node(*erf).inputs[0], Binary::Kind::Divide, std::numbers::sqrt2_v<float>);
  return x == product.inputs[0] ? x : std::nullopt;
}

// The inputs of `value` if it is the result of this operation, and otherwise none.
std::vector<ValueId> inputsOf(const GraphBuilder& builder, ValueId value, const Operation& operation) {
  const Node& node = builder.node(value);
  return node.operation == operation ? node.inputs : std::vector<ValueId>{};
}

struct Variance {
  ValueId centred = 0;
  float epsilon = 0;
};

// The parts of mean(centred²) + epsilon, where the mean is over the channels.
std::optional<Variance> asVariance(const GraphBuilder& builder, ValueId value) {
  const auto sum = inputsOf(builder, value, Binary{Binary::Kind::Add});
  if (sum.empty() || builder.node(sum[0]).inputs.empty()) return {};
  const ValueId squares = builder.node(sum[0]).inputs[0];
  const auto factors = inputsOf(builder, squares, Binary{Binary::Kind::Multiply});
  const auto* epsilon = std::get_if<Constant>(&builder.node(sum[1]).operation);
  if (inputsOf(builder, sum[0], meanOfChannels(builder.shape(squares).channels)).empty() || factors.empty() ||
      factors[0] != factors[1] || epsilon == nullptr || epsilon->values.size() != 1 ||
      !(epsilon->values[0] > 0))
    return {};
  return Variance{factors[0], epsilon->values[0]};
}

// The norm that is `centred` / `deviation`, if those are x - mean(x) and the root of its variance.
std::optional<Node> asLayerNorm(const GraphBuilder& builder, ValueId centred, ValueId deviation) {
  const Shape shape = builder.shape(centred);
  const auto difference = inputsOf(builder, centred, Binary{Binary::Kind::Subtract});
  const auto root = inputsOf(builder, deviation, Activation{Activation::Kind::Root});
  if (difference.empty() || root.empty() || !shape.spatial) return {};
  const ValueId x = difference[0];
  const auto variance = asVariance(builder, root[0]);
  if (!variance || variance->centred != centred ||
      inputsOf(builder, difference[1], meanOfChannels(shape.channels)) != std::vector{x})
    return {};
  return Node{
      LayerNorm{std::vector<float>(shape.channels, 1), std::vector<float>(shape.channels), variance->epsilon},
      {x}};
}

// A layer norm takes in a factor or a term for each channel that follows it.
std::optional<Node> asWeightedNorm(const GraphBuilder& builder, Binary::Kind kind, ValueId normed,
                                   ValueId other) {
  const auto* norm = std::get_if<LayerNorm>(&builder.node(normed).operation);
  const auto* numbers = std::get_if<Constant>(&builder.node(other).operation);
  if (norm == nullptr || numbers == nullptr || numbers->values.size() != norm->gamma.size()) return {};
  LayerNorm weighted = *norm;
  for (size_t channel = 0; channel < weighted.gamma.size(); ++channel) {
    const float number = numbers->values[channel];
    if (kind == Binary::Kind::Add) {
      weighted.beta[channel] += number;
    } else {
      weighted.gamma[channel] *= number;
      weighted.beta[channel] *= number;
    }
  }
  return Node{std::move(weighted), builder.node(normed).inputs};
}

std::optional<Node> asNorm(const GraphBuilder& builder, Binary::Kind kind, ValueId left, ValueId right) {
  if (kind == Binary::Kind::Subtract) return {};
  if (kind == Binary::Kind::Divide) return asLayerNorm(builder, left, right);
  const bool startsWithNumbers = std::holds_alternative<Constant>(builder.node(left).operation);
  return startsWithNumbers ? asWeightedNorm(builder, kind, right, left)
                           : asWeightedNorm(builder, kind, left, right);
}

}  // namespace

ValueId addArithmetic(GraphBuilder& builder, Binary::Kind kind, ValueId left, ValueId right) {
  if (auto norm = asNorm(builder, kind, left, right))
    return builder.add(std::move(norm->operation), std::move(norm->inputs));
  if (kind == Binary::Kind::Multiply) {
    if (builder.node(right) == Node{Activation{Activation::Kind::Sigmoid, {}}, {left}}) {
      return builder.add(Activation{Activation::Kind::Swish, {}}, {left});
    }
    if (const auto x = argumentOfTwiceGelu(builder, left); x && isNumber(builder, right, 0.5F)) {
      return builder.add(Activation{Activation::Kind::Gelu, {}}, {*x});
    }
  }
  return builder.add(Binary{kind}, {left, right});
}

bool isVariance(const GraphBuilder& builder, ValueId value) { return asVariance(builder, value).has_value(); }

ValueId addApproximateGelu(GraphBuilder& builder, ValueId value) {
  constexpr float kSlope = 2 * std::numbers::sqrt2_v<float> * std::numbers::inv_sqrtpi_v<float>;
  constexpr float kCubeShare = 0.044715F;
  const auto timesValue = [&](ValueId other) {
    return builder.add(Binary{Binary::Kind::Multiply}, {value, other});
  };
  const ValueId square = builder.combine(Binary::Kind::Multiply, timesValue(value), {kSlope * kCubeShare});
  const ValueId argument = timesValue(builder.combine(Binary::Kind::Add, square, {kSlope}));
  return timesValue(builder.add(Activation{Activation::Kind::Sigmoid, {}}, {argument}));
}

}  // namespace kakudai
