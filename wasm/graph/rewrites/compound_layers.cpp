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

// The norm that is `centred` / `deviation`, if those are x - mean(x) and sqrt(mean(centred²) + epsilon).
std::optional<Node> asLayerNorm(const GraphBuilder& builder, ValueId centred, ValueId deviation) {
  const int channels = builder.shape(centred).channels;
  const Operation mean = meanOfChannels(channels);
  const auto difference = inputsOf(builder, centred, Binary{Binary::Kind::Subtract});
  const auto root = inputsOf(builder, deviation, Activation{Activation::Kind::Root});
  if (difference.empty() || root.empty() ||
      inputsOf(builder, difference[1], mean) != std::vector{difference[0]})
    return {};
  const auto sum = inputsOf(builder, root[0], Binary{Binary::Kind::Add});
  if (sum.empty() || !builder.shape(centred).spatial) return {};
  const auto squares = inputsOf(builder, sum[0], mean);
  const auto* epsilon = std::get_if<Constant>(&builder.node(sum[1]).operation);
  if (squares.empty() ||
      inputsOf(builder, squares[0], Binary{Binary::Kind::Multiply}) != std::vector{centred, centred} ||
      epsilon == nullptr || epsilon->values.size() != 1 || !(epsilon->values[0] > 0))
    return {};
  return Node{LayerNorm{std::vector<float>(channels, 1), std::vector<float>(channels), epsilon->values[0]},
              {difference[0]}};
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
