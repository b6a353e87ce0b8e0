#include "graph/readers/onnx_constants.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <utility>

#include "graph/bounds.h"
#include "graph/model_error.h"

namespace kakudai::onnx {
namespace {

constexpr size_t longestSetting = 16;
// What folding may touch beyond the file's own weights. Shapes and paddings take a few thousand values.
constexpr std::int64_t spareValues = 1'000'000;

int rankOf(const Dims& dims) { return static_cast<int>(dims.size()); }

// Negative ones count from the end.
int toIndex(float value, int count) {
  return (checkedSize(value, -count, count - 1, "an index") + count) % count;
}

int toDim(double value) { return checkedSize(value, 0, bounds::weights, "a tensor's size"); }

double product(const Dims& dims) { return std::accumulate(dims.begin(), dims.end(), 1.0, std::multiplies()); }

// In a Reshape, 0 keeps a dimension and -1 takes what is left.
Dims resolveShape(const NodeProto& op, const Dims& dims, const std::vector<float>& wanted) {
  Dims result;
  for (size_t axis = 0; axis < wanted.size(); ++axis) {
    result.push_back(wanted[axis] == 0 && axis < dims.size() ? dims[axis] : toDim(std::abs(wanted[axis])));
  }
  const auto open = std::ranges::find(wanted, -1.0F);
  if (open != wanted.end())
    result[open - wanted.begin()] = toDim(product(dims) / std::max(1.0, product(result)));
  op.require(product(result) == product(dims));
  return result;
}

Array cast(const NodeProto& op, Array array) {
  const float type = op.number("to", 0);
  array.whole = isType(type, ElementType::Int32) || isType(type, ElementType::Int64);
  op.require(array.whole || isRealType(type));
  if (array.whole)
    std::ranges::transform(array.values, array.values.begin(), [](float v) { return std::trunc(v); });
  return array;
}

float calculate(const NodeProto& op, float left, float right, bool whole) {
  if (op.type == "Add") return left + right;
  if (op.type == "Sub") return left - right;
  if (op.type == "Mul") return left * right;
  op.require(op.type == "Div" && right != 0);
  return whole ? std::trunc(left / right) : left / right;
}

Array arithmetic(const NodeProto& op, const Array& left, const Array& right) {
  const bool leftLeads =
      std::pair(left.values.size(), left.dims.size()) >= std::pair(right.values.size(), right.dims.size());
  Array result = leftLeads ? left : right;
  const Array& other = leftLeads ? right : left;
  op.require(left.dims == right.dims ||
             (other.values.size() == 1 && other.dims.size() <= result.dims.size()));
  for (size_t index = 0; index < result.values.size(); ++index) {
    result.values[index] = calculate(op, left.values[index % left.values.size()],
                                     right.values[index % right.values.size()], result.whole);
  }
  return result;
}

Array gather(const NodeProto& op, const Array& source, Array indices) {
  op.require(source.dims.size() == 1);
  for (float& value : indices.values) value = source.values[toIndex(value, source.dims.front())];
  indices.whole = source.whole;
  return indices;
}

Array transpose(const NodeProto& op, const Array& source) {
  op.require(source.dims.size() == 2 && op.number("perm", 1) == 1);
  const size_t rows = source.dims[0];
  const size_t columns = source.dims[1];
  Array result{{source.dims[1], source.dims[0]}, source.values, source.whole};
  for (size_t index = 0; index < source.values.size(); ++index) {
    result.values[index % columns * rows + index / columns] = source.values[index];
  }
  return result;
}

Array literal(const NodeProto& op) {
  for (const char* name : {"value_float", "value_floats", "value_int", "value_ints"}) {
    if (op.has(name)) return op.array(name);
  }
  op.require(op.has("value"));
  return op.array("value");
}

Array filled(const NodeProto& op, const std::vector<float>& shape) {
  Array result{{}, {}, op.array("value").whole};
  for (const float dim : shape) result.dims.push_back(toDim(dim));
  const auto count = countElements(result.dims);
  op.require(std::cmp_less_equal(count, spareValues));
  result.values.assign(count, op.number("value", 0));
  return result;
}

}  // namespace

bool onlyReshapes(const NodeProto& op) {
  return op.type == "Reshape" || op.type == "Flatten" || op.type == "Squeeze" || op.type == "Unsqueeze";
}

// The work is bounded by the file's size, so that a few bytes cannot ask for seconds of it.
Constants::Constants(Message body)
    : budget_(
          std::min(2 * bounds::weights, spareValues + 8 * static_cast<std::int64_t>(body.bytes().size()))) {
  for (const Message stored : body.messages(graph::initializer)) known_[stored.text(tensor::name)] = stored;
}

void Constants::charge(size_t count) {
  budget_ -= static_cast<std::int64_t>(count);
  if (budget_ < 0) throw UnsupportedModel("it has too many weights");
}

void Constants::set(std::string_view name, Array array) {
  countElements(array.dims);
  charge(array.values.size());
  known_[name] = std::move(array);
}

Array Constants::input(const NodeProto& op, size_t index) {
  op.require(op.hasInput(index) && contains(op.inputs[index]));
  const auto& entry = known_.at(op.inputs[index]);
  if (const auto* stored = std::get_if<Message>(&entry)) {
    charge(stored->bytes().size() / 2);
    return readTensor(*stored);
  }
  charge(std::get<Array>(entry).values.size());
  return std::get<Array>(entry);
}

std::vector<float> Constants::setting(const NodeProto& op, std::string_view attribute, size_t index) {
  std::vector<float> values = (op.hasInput(index) ? input(op, index) : op.array(attribute)).values;
  op.require(values.size() <= longestSetting);
  return values;
}

Dims Constants::reshaped(const NodeProto& op, const Dims& dims) {
  if (op.type == "Reshape") return resolveShape(op, dims, setting(op, "shape", 1));
  if (op.type == "Flatten") {
    op.require(op.number("axis", 1) == 1);
    return resolveShape(op, dims, {0, -1});
  }
  const std::vector<float> axes = setting(op, "axes", 1);
  const bool adds = op.type == "Unsqueeze";
  const int rank = rankOf(dims) + (adds ? static_cast<int>(axes.size()) : 0);
  std::vector<bool> named(rank);
  for (const float axis : axes) named[toIndex(axis, rank)] = true;
  op.require(std::ranges::count(named, true) == std::ssize(axes));
  Dims result;
  for (int axis = 0, next = 0; axis < rank; ++axis) {
    if (adds) {
      result.push_back(named[axis] ? 1 : dims[next++]);
    } else if (dims[axis] != 1 || !(named[axis] || axes.empty())) {
      result.push_back(dims[axis]);
    }
  }
  return result;
}

// Along the first axis only, which is all that shapes and paddings need.
Array Constants::slice(const NodeProto& op, const Array& source) {
  const std::vector<float> starts = setting(op, "starts", 1);
  const std::vector<float> ends = setting(op, "ends", 2);
  const std::vector<float> axes = setting(op, "axes", 3);
  const std::vector<float> steps = setting(op, "steps", 4);
  op.require(!source.dims.empty() && !source.values.empty() && starts.size() == 1 && ends.size() == 1);
  op.require((axes.empty() || axes.front() == 0) && (steps.empty() || std::abs(steps.front()) == 1));
  const int step = steps.empty() ? 1 : static_cast<int>(steps.front());
  const int rows = source.dims.front();
  const auto position = [&](double value) {
    const double first = step > 0 ? 0 : -1;
    return checkedSize(std::clamp(value < 0 ? value + rows : value, first, first + rows), -1, rows,
                       "an index");
  };
  const auto length = std::ssize(source.values) / rows;
  Array result{source.dims, {}, source.whole};
  result.dims.front() = std::max(0, (position(ends.front()) - position(starts.front())) * step);
  for (int index = 0; index < result.dims.front(); ++index) {
    const auto row = source.values.begin() + (position(starts.front()) + index * step) * length;
    result.values.insert(result.values.end(), row, row + length);
  }
  return result;
}

Array Constants::concat(const NodeProto& op) {
  Array result;
  for (size_t index = 0; index < op.inputs.size(); ++index) {
    const Array part = input(op, index);
    op.require(part.dims.size() == 1);
    result.values.insert(result.values.end(), part.values.begin(), part.values.end());
    result.whole = part.whole;
  }
  result.dims = {static_cast<int>(result.values.size())};
  return result;
}

Array Constants::fold(const NodeProto& op) {
  if (op.type == "Constant") return literal(op);
  if (op.type == "ConstantOfShape") return filled(op, setting(op, "", 0));
  if (op.type == "Concat") return concat(op);
  Array source = input(op, 0);
  if (op.type == "Identity") return source;
  if (op.type == "Cast") return cast(op, std::move(source));
  if (op.type == "Gather") return gather(op, source, input(op, 1));
  if (op.type == "Slice") return slice(op, source);
  if (op.type == "Transpose") return transpose(op, source);
  if (onlyReshapes(op)) return {reshaped(op, source.dims), source.values, source.whole};
  if (op.type == "Floor") {
    for (float& value : source.values) value = std::floor(value);
    return source;
  }
  op.require(op.type == "Add" || op.type == "Sub" || op.type == "Mul" || op.type == "Div");
  return arithmetic(op, source, input(op, 1));
}

}  // namespace kakudai::onnx
