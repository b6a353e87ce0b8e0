#include "graph/rewrites/compound_activations.h"

#include <cmath>
#include <numbers>
#include <optional>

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

}  // namespace

ValueId addArithmetic(GraphBuilder& builder, Binary::Kind kind, ValueId left, ValueId right) {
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
