#include "graph/readers/onnx_tokens.h"

#include <algorithm>
#include <utility>

#include "graph/readers/onnx_layers.h"
#include "graph/rewrites/compound_layers.h"

namespace kakudai::onnx {

bool TokenReader::holds(std::string_view name) const {
  return tokens_.contains(name) || pieces_.contains(name) || attention_.holds(name);
}

const Dims& TokenReader::dimsOf(std::string_view name) const {
  if (tokens_.contains(name)) return tokens_.at(name).dims;
  return pieces_.contains(name) ? pieces_.at(name).dims : attention_.dimsOf(name);
}

std::optional<ValueId> TokenReader::mapNamed(std::string_view name) const {
  if (!tokens_.contains(name)) return {};
  const ValueId value = tokens_.at(name).value;
  return tokens_.at(name) == Tokens{value, mapDims(value)} ? std::optional(value) : std::nullopt;
}

void TokenReader::enter(std::string_view name, ValueId value) { tokens_[name] = {value, mapDims(value)}; }

std::optional<ValueId> TokenReader::follow(const NodeProto& op) {
  if (std::ranges::any_of(op.inputs, [&](std::string_view name) { return attention_.holds(name); })) {
    if (const auto mixed = attention_.follow(op, builder_)) tokens_[op.output] = *mixed;
  } else if (permutes(op, {2, 0, 3, 1, 4})) {
    attention_.enter(op, tokens(op, 0), builder_.shape(tokens(op, 0).value));
  } else if (permutes(op, {0, 3, 1, 2})) {
    const Tokens& input = tokens(op, 0);
    op.require(input == Tokens{input.value, mapDims(input.value)});
    return input.value;
  } else if (op.type == "Slice") {
    slice(op);
  } else {
    tokens_[op.output] = translate(op);
  }
  return {};
}

const Tokens& TokenReader::tokens(const NodeProto& op, size_t index) const {
  op.require(op.hasInput(index) && tokens_.contains(op.inputs[index]));
  return tokens_.at(op.inputs[index]);
}

Dims TokenReader::mapDims(ValueId value) const {
  const Shape shape = builder_.shape(value);
  return {1, shape.height, shape.width, shape.channels};
}

const Tokens& TokenReader::channelsLast(const NodeProto& op, size_t index) const {
  const Tokens& input = tokens(op, index);
  op.require(!input.dims.empty() && input.dims.back() == builder_.shape(input.value).channels);
  return input;
}

Tokens TokenReader::with(Tokens like, ValueId value) const {
  like.value = value;
  like.dims.back() = builder_.shape(value).channels;
  return like;
}

Tokens TokenReader::translate(const NodeProto& op) {
  if (op.type == "Concat") return roll(op);
  if (op.type == "Transpose") return regroup(op);
  if (op.type == "LayerNormalization") return normalise(op);
  if (const auto kind = binaryKind(op.type)) return binary(op, *kind);
  Tokens result = tokens(op, 0);
  if (onlyReshapes(op)) {
    result.dims = constants_.reshaped(op, result.dims);
  } else if (op.type == "Pad") {
    const std::vector<float> pads = constants_.setting(op, "pads", 1);
    op.require(std::ranges::count(pads, 0.0F) == std::ssize(pads));
  } else if (op.type == "MatMul") {
    return with(channelsLast(op, 0),
                builder_.add(fullyConnected(op, constants_), {channelsLast(op, 0).value}));
  } else if (const auto activation = plainActivation(op, constants_)) {
    result.value = builder_.add(*activation, {result.value});
  } else {
    op.require(op.type == "Identity" || op.type == "Dropout");
  }
  return result;
}

void TokenReader::slice(const NodeProto& op) {
  const Tokens input = tokens(op, 0);
  std::vector<Cut> cuts = constants_.cuts(op, input.dims);
  op.require(std::ranges::all_of(cuts, [](const Cut& cut) { return cut.step == 1; }));
  std::erase_if(cuts, [&](const Cut& cut) { return cut.count == input.dims[cut.axis]; });
  if (cuts.empty()) {
    tokens_[op.output] = input;
    return;
  }
  const Cut cut = cuts.front();
  op.require(cuts.size() == 1 && !input.windowed && input.dims == mapDims(input.value) &&
             (cut.axis == 1 || cut.axis == 2));
  Piece piece{input, cut, input.dims};
  piece.dims[cut.axis] = cut.count;
  pieces_[op.output] = std::move(piece);
}

// A map's end, and then its beginning.
Tokens TokenReader::roll(const NodeProto& op) const {
  op.require(op.inputs.size() == 2 && pieces_.contains(op.inputs[0]) && pieces_.contains(op.inputs[1]));
  const Piece& end = pieces_.at(op.inputs[0]);
  const Piece& beginning = pieces_.at(op.inputs[1]);
  const int axis = toIndex(op.number("axis", 0), 4);
  Tokens result = end.source;
  const int length = result.dims[axis];
  op.require(beginning.source == result && end.cut.axis == axis && beginning.cut.axis == axis);
  op.require(beginning.cut.first == 0 && beginning.cut.count == end.cut.first &&
             end.cut.first + end.cut.count == length);
  result.roll[axis - 1] = (result.roll[axis - 1] + end.cut.first) % length;
  return result;
}

// From rows of pixels to windows, or back.
Tokens TokenReader::regroup(const NodeProto& op) const {
  constexpr int kSide = WindowAttention::kSide;
  Tokens result = tokens(op, 0);
  const Shape shape = builder_.shape(result.value);
  Dims expected{1, shape.height / kSide, kSide, shape.width / kSide, kSide, shape.channels};
  if (result.windowed) std::swap(expected[2], expected[3]);
  op.require(permutes(op, {0, 1, 3, 2, 4, 5}) && result.dims == expected);
  result.dims = transposed(op, result.dims);
  result.windowed = !result.windowed;
  return result;
}

Tokens TokenReader::binary(const NodeProto& op, Binary::Kind kind) {
  op.require(op.inputs.size() == 2 && !op.has("axis"));
  const size_t side = tokens_.contains(op.inputs[0]) ? 0 : 1;
  const Tokens map = channelsLast(op, side);
  ValueId other = 0;
  if (tokens_.contains(op.inputs[1 - side])) {
    other = tokens(op, 1 - side).value;
    op.require(tokens(op, 1 - side) == with(map, other) && mapDims(other) == mapDims(map.value));
  } else {
    Array numbers = constants_.input(op, 1 - side);
    const bool forChannels = !numbers.dims.empty() && numbers.dims.back() == map.dims.back() &&
                             std::ssize(numbers.values) == map.dims.back();
    op.require(numbers.dims.size() <= map.dims.size() && (forChannels || numbers.values.size() == 1));
    const Node& node = builder_.node(map.value);
    if (const auto* linear = std::get_if<Convolution>(&node.operation);
        linear != nullptr && forChannels && kind == Binary::Kind::Add) {
      Convolution biased = *linear;
      for (size_t channel = 0; channel < biased.bias.size(); ++channel)
        biased.bias[channel] += numbers.values[channel];
      return with(map, builder_.add(std::move(biased), node.inputs));
    }
    other = builder_.add(Constant{std::move(numbers.values)}, {});
  }
  return with(map, side == 0 ? addArithmetic(builder_, kind, map.value, other)
                             : addArithmetic(builder_, kind, other, map.value));
}

Tokens TokenReader::normalise(const NodeProto& op) {
  const Tokens input = channelsLast(op, 0);
  const auto rank = static_cast<int>(input.dims.size());
  op.require(toIndex(op.number("axis", -1), rank) == rank - 1);
  LayerNorm layer{constants_.input(op, 1).values, {}, op.number("epsilon", 1e-5F)};
  layer.beta = op.hasInput(2) ? constants_.input(op, 2).values : std::vector<float>(layer.gamma.size());
  return with(input, builder_.add(std::move(layer), {input.value}));
}

}  // namespace kakudai::onnx
