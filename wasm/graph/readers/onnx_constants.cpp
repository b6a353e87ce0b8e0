#include "graph/readers/onnx_constants.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <utility>

#include "graph/bounds.h"
#include "graph/model_error.h"
#include "rounding.h"

namespace kakudai::onnx {
namespace {

constexpr size_t longestSetting = 16;

int rankOf(const Dims& dims) { return static_cast<int>(dims.size()); }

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

Array literal(const NodeProto& op) {
  for (const char* name : {"value_float", "value_floats", "value_int", "value_ints"}) {
    if (op.has(name)) return op.array(name);
  }
  op.require(op.has("value"));
  return op.array("value");
}

}  // namespace

bool onlyReshapes(const NodeProto& op) {
  return op.type == "Reshape" || op.type == "Flatten" || op.type == "Squeeze" || op.type == "Unsqueeze";
}

// The work is bounded by the file's size, so that a few bytes cannot ask for seconds of it.
Constants::Constants(Message body, std::int64_t spareValues)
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

std::vector<Cut> Constants::cuts(const NodeProto& op, const Dims& dims) {
  const std::vector<float> starts = setting(op, "starts", 1);
  const std::vector<float> ends = setting(op, "ends", 2);
  const std::vector<float> axes = setting(op, "axes", 3);
  const std::vector<float> steps = setting(op, "steps", 4);
  op.require(ends.size() == starts.size() && (axes.empty() || axes.size() == starts.size()) &&
             (steps.empty() || steps.size() == starts.size()));
  std::vector<Cut> result;
  for (size_t index = 0; index < starts.size(); ++index) {
    const int axis = toIndex(axes.empty() ? static_cast<float>(index) : axes[index], rankOf(dims));
    const int step = steps.empty() ? 1 : checkedSize(steps[index], -bounds::side, bounds::side, "a step");
    op.require(step != 0 && std::ranges::count(result, axis, &Cut::axis) == 0);
    const int length = dims[axis];
    const auto position = [&](double value) {
      const double lowest = step > 0 ? 0 : -1;
      return checkedSize(std::clamp(value < 0 ? value + length : value, lowest, lowest + length), -1, length,
                         "an index");
    };
    const int first = position(starts[index]);
    const int distance = (position(ends[index]) - first) * (step > 0 ? 1 : -1);
    result.push_back({axis, first, divideUp(std::max(distance, 0), std::abs(step)), step});
  }
  return result;
}

Array Constants::fold(const NodeProto& op) {
  if (op.type == "Constant") return literal(op);
  if (op.type == "ConstantOfShape") {
    return filled(op, toDims(setting(op, "", 0)), op.number("value", 0), op.array("value").whole);
  }
  if (op.type == "Concat") {
    std::vector<Array> parts(op.inputs.size());
    for (size_t index = 0; index < parts.size(); ++index) parts[index] = input(op, index);
    return concat(op, parts);
  }
  Array source = input(op, 0);
  if (op.type == "Identity") return source;
  if (op.type == "Shape") return shapeOf(op, source.dims);
  if (op.type == "Cast") return cast(op, std::move(source));
  if (op.type == "Gather") return gather(op, source, input(op, 1));
  if (op.type == "Slice") return slice(source, cuts(op, source.dims));
  if (op.type == "Transpose") return transpose(op, source);
  if (op.type == "Expand") return expand(op, source, toDims(setting(op, "", 1)));
  if (op.type == "Range") return range(op, source, input(op, 1), input(op, 2));
  if (op.type == "Where") return where(op, source, input(op, 1), input(op, 2));
  if (op.type == "ScatterND") return scatter(op, std::move(source), input(op, 1), input(op, 2));
  if (onlyReshapes(op)) return {reshaped(op, source.dims), std::move(source.values), source.whole};
  if (op.type == "Floor" || op.type == "Not") {
    const bool negates = op.type == "Not";
    for (float& value : source.values) value = negates ? static_cast<float>(value == 0) : std::floor(value);
    return source;
  }
  return arithmetic(op, source, input(op, 1));
}

Array shapeOf(const NodeProto& op, const Dims& dims) {
  const int rank = rankOf(dims);
  const auto position = [&](std::string_view name, int absent) {
    const int index = checkedSize(op.number(name, static_cast<float>(absent)), -rank, rank, "an axis");
    return dims.begin() + (index < 0 ? index + rank : index);
  };
  op.require(position("start", 0) <= position("end", rank));
  const std::vector<float> values(position("start", 0), position("end", rank));
  return {{static_cast<int>(values.size())}, values, true};
}

}  // namespace kakudai::onnx
