#include "graph/readers/onnx_attention.h"

#include <algorithm>
#include <utility>

namespace kakudai::onnx {
namespace {

constexpr int windowSide = WindowAttention::kSide;
constexpr int windowTokens = WindowAttention::kTokens;
constexpr int halfWindow = windowSide / 2;
// What Swin adds to the score of two pixels that must not see each other.
constexpr float masked = -100;

// After a roll, the last windows hold pixels of opposite edges. The mask must part those and no others.
bool partsOppositeEdges(const std::vector<float>& mask, int windowsDown, int windowsAcross) {
  auto value = mask.begin();
  for (int window = 0; window < windowsDown * windowsAcross; ++window) {
    const bool inLastRow = window / windowsAcross == windowsDown - 1;
    const bool inLastColumn = window % windowsAcross == windowsAcross - 1;
    const auto cornerOf = [&](int token) {
      return std::pair(inLastRow && token / windowSide >= halfWindow,
                       inLastColumn && token % windowSide >= halfWindow);
    };
    for (int pair = 0; pair < windowTokens * windowTokens; ++pair, ++value) {
      const bool together = cornerOf(pair / windowTokens) == cornerOf(pair % windowTokens);
      if (!(together ? *value == 0 : *value <= masked)) return false;
    }
  }
  return true;
}

}  // namespace

bool permutes(const NodeProto& op, const std::vector<float>& order) {
  return op.type == "Transpose" && op.array("perm").values == order;
}

void AttentionReader::enter(const NodeProto& op, const Tokens& source, const Shape& shape) {
  const Dims& dims = source.dims;
  Part all{
      Role::All,         transposed(op, dims), source, shape.height / windowSide, shape.width / windowSide,
      {dims[3], dims[4]}};
  op.require(source.windowed && dims[0] == all.windowsDown * all.windowsAcross && dims[1] == windowTokens &&
             dims[2] == 3);
  parts_[op.output] = std::move(all);
}

std::optional<Tokens> AttentionReader::follow(const NodeProto& op, GraphBuilder& builder) {
  if (!permutes(op, {0, 2, 1, 3})) {
    parts_[op.output] = next(op);
    return {};
  }
  Part mixed = part(op, 0, Role::Mixed);
  mixed.layer.bias.resize(mixed.layer.heads * windowTokens * windowTokens);
  return Tokens{builder.add(mixed.layer, {mixed.source.value}), transposed(op, mixed.dims), mixed.source.roll,
                true};
}

const AttentionReader::Part& AttentionReader::part(const NodeProto& op, size_t index, Role role) const {
  op.require(op.hasInput(index) && holds(op.inputs[index]) && parts_.at(op.inputs[index]).role == role);
  return parts_.at(op.inputs[index]);
}

AttentionReader::Part AttentionReader::next(const NodeProto& op) {
  if (op.type == "MatMul") return multiply(op);
  if (op.type == "Add") return addToScores(op);
  op.require(holds(op.inputs[0]));
  Part result = parts_.at(op.inputs[0]);
  const Role role = result.role;
  const Dims scores{result.windowsDown * result.windowsAcross, result.layer.heads, windowTokens,
                    windowTokens};
  if (op.type == "Gather") {
    const Array index = constants_.input(op, 1);
    op.require(role == Role::All && op.number("axis", 0) == 0 && index.dims.empty());
    result.role = std::array{Role::Queries, Role::Keys, Role::Values}[toIndex(index.values[0], 3)];
    result.dims.erase(result.dims.begin());
  } else if (op.type == "Mul") {
    const Array factor = constants_.input(op, 1);
    op.require((role == Role::Queries || role == Role::Keys || role == Role::TurnedKeys) &&
               factor.values.size() == 1 && factor.dims.size() <= result.dims.size());
    result.layer.scale *= factor.values[0];
  } else if (op.type == "Transpose") {
    op.require(role == Role::Keys && permutes(op, {0, 1, 3, 2}));
    result.role = Role::TurnedKeys;
    result.dims = transposed(op, result.dims);
  } else if (op.type == "Softmax") {
    const int roll = result.layer.shifted ? halfWindow : 0;
    op.require(role == Role::Scores && result.dims == scores && toIndex(op.number("axis", 1), 4) == 3 &&
               result.source.roll == std::array{roll, roll});
    result.role = Role::Weights;
  } else {
    op.require(role == Role::Scores && onlyReshapes(op));
    result.dims = constants_.reshaped(op, result.dims);
    op.require(result.dims.size() >= 4 &&
               std::equal(scores.begin() + 1, scores.end(), result.dims.end() - 3));
  }
  return result;
}

AttentionReader::Part AttentionReader::multiply(const NodeProto& op) const {
  const bool mixes = holds(op.inputs[0]) && parts_.at(op.inputs[0]).role == Role::Weights;
  Part result = part(op, 0, mixes ? Role::Weights : Role::Queries);
  const Part& right = part(op, 1, mixes ? Role::Values : Role::TurnedKeys);
  op.require(right.source == result.source);
  result.role = mixes ? Role::Mixed : Role::Scores;
  result.dims.back() = right.dims.back();
  result.layer.scale *= right.layer.scale;
  return result;
}

// Either the position biases, which are the same in every window, or the mask, the same for every head.
AttentionReader::Part AttentionReader::addToScores(const NodeProto& op) {
  const size_t side = holds(op.inputs[0]) ? 0 : 1;
  Part result = part(op, side, Role::Scores);
  Array term = constants_.input(op, 1 - side);
  op.require(term.dims.size() <= result.dims.size());
  term.dims.insert(term.dims.begin(), result.dims.size() - term.dims.size(), 1);
  Dims biases(result.dims.size(), 1);
  std::copy(result.dims.end() - 3, result.dims.end(), biases.end() - 3);
  Dims mask = result.dims;
  mask[mask.size() - 3] = 1;
  if (term.dims == biases && result.layer.bias.empty()) {
    result.layer.bias = std::move(term.values);
  } else {
    op.require(term.dims == mask &&
               partsOppositeEdges(term.values, result.windowsDown, result.windowsAcross));
    result.layer.shifted = true;
  }
  return result;
}

}  // namespace kakudai::onnx
