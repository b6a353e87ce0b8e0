#include "graph/readers/onnx_arrays.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <utility>

#include "graph/bounds.h"
#include "graph/model_error.h"

namespace kakudai::onnx {
namespace {

// An array that is larger than its sources. The mask of attention over 256×256 pixels has 2 million values.
constexpr int mostGrownValues = 4'000'000;

using Strides = std::vector<std::int64_t>;

Strides stridesOf(const Dims& dims) {
  Strides strides(dims.size());
  std::int64_t stride = countElements(dims) == 0 ? 0 : 1;
  for (size_t axis = dims.size(); axis-- > 0; stride *= dims[axis]) strides[axis] = stride;
  return strides;
}

// The values that a walk with these strides meets.
Array walk(const Array& source, const Dims& dims, const Strides& strides, std::int64_t offset = 0) {
  if (dims.empty()) return source;
  Array result{dims, std::vector<float>(countElements(dims)), source.whole};
  Dims position(dims.size());
  for (auto to = result.values.begin(); to != result.values.end();) {
    for (int index = 0; index < dims.back(); ++index) *to++ = source.values[offset + index * strides.back()];
    for (size_t axis = dims.size() - 1; axis-- > 0;) {
      offset += strides[axis];
      if (++position[axis] < dims[axis]) break;
      offset -= std::exchange(position[axis], 0) * strides[axis];
    }
  }
  return result;
}

Dims broadcast(const NodeProto& op, Dims first, Dims second) {
  if (first.size() < second.size()) std::swap(first, second);
  for (auto one = first.rbegin(), other = second.rbegin(); other != second.rend(); ++one, ++other) {
    op.require(*one == *other || *one == 1 || *other == 1);
    if (*one == 1) *one = *other;
  }
  return first;
}

// Where each axis of a Transpose's result comes from.
std::vector<int> orderOf(const NodeProto& op, const Dims& dims) {
  std::vector<int> reversed(dims.size());
  std::iota(reversed.rbegin(), reversed.rend(), 0);
  if (!op.has("perm")) return reversed;
  const std::vector<int> order = toDims(op.array("perm").values);
  op.require(order.size() == dims.size() && std::ranges::is_permutation(order, reversed));
  return order;
}

float (*functionOf(const NodeProto& op, bool whole))(float, float) {
  if (op.type == "Add") return [](float a, float b) { return a + b; };
  if (op.type == "Sub") return [](float a, float b) { return a - b; };
  if (op.type == "Mul") return [](float a, float b) { return a * b; };
  if (op.type == "Pow") return [](float a, float b) { return std::pow(a, b); };
  if (op.type == "Equal") return [](float a, float b) { return static_cast<float>(a == b); };
  if (op.type == "Div" && !whole) return [](float a, float b) { return a / b; };
  if (op.type == "Div") return [](float a, float b) { return std::trunc(a / b); };
  op.require(op.type == "Mod" && op.number("fmod", 0) == 0);
  return [](float a, float b) { return a - b * std::floor(a / b); };
}

}  // namespace

int toIndex(float value, int count) {
  return (checkedSize(value, -count, count - 1, "an index") + count) % count;
}

int toDim(double value) { return checkedSize(value, 0, bounds::weights, "a tensor's size"); }

Dims toDims(const std::vector<float>& values) {
  Dims dims(values.size());
  std::ranges::transform(values, dims.begin(), toDim);
  return dims;
}

Array filled(const NodeProto& op, const Dims& dims, float value, bool whole) {
  op.require(countElements(dims) <= mostGrownValues);
  return {dims, std::vector<float>(countElements(dims), value), whole};
}

Array range(const NodeProto& op, const Array& start, const Array& limit, const Array& step) {
  op.require(start.values.size() == 1 && limit.values.size() == 1 && step.values.size() == 1 &&
             step.values[0] != 0);
  const float count = std::ceil((limit.values[0] - start.values[0]) / step.values[0]);
  Array result = filled(op, {toDim(std::max(count, 0.0F))}, start.values[0], start.whole);
  for (size_t index = 0; index < result.values.size(); ++index) {
    result.values[index] += static_cast<float>(index) * step.values[0];
  }
  return result;
}

Array expand(const NodeProto& op, const Array& source, const Dims& dims) {
  const Dims result = broadcast(op, source.dims, dims);
  if (result == source.dims) return source;
  op.require(countElements(result) <= std::max(mostGrownValues, countElements(source.dims)));
  Strides strides = stridesOf(source.dims);
  for (size_t axis = 0; axis < strides.size(); ++axis)
    strides[axis] *= static_cast<int>(source.dims[axis] > 1);
  strides.insert(strides.begin(), result.size() - strides.size(), 0);
  return walk(source, result, strides);
}

Dims transposed(const NodeProto& op, const Dims& dims) {
  Dims result;
  for (const int axis : orderOf(op, dims)) result.push_back(dims[axis]);
  return result;
}

Array transpose(const NodeProto& op, const Array& source) {
  const Strides before = stridesOf(source.dims);
  Strides strides;
  for (const int axis : orderOf(op, source.dims)) strides.push_back(before[axis]);
  return walk(source, transposed(op, source.dims), strides);
}

Array slice(const Array& source, const std::vector<Cut>& cuts) {
  Dims dims = source.dims;
  Strides strides = stridesOf(dims);
  std::int64_t offset = 0;
  for (const Cut& cut : cuts) {
    dims[cut.axis] = cut.count;
    offset += cut.first * strides[cut.axis];
    strides[cut.axis] *= cut.step;
  }
  return walk(source, dims, strides, offset);
}

Array concat(const NodeProto& op, const std::vector<Array>& parts) {
  op.require(!parts.empty() && !parts[0].dims.empty());
  Array result{parts[0].dims, {}, parts[0].whole};
  const int axis = toIndex(op.number("axis", 0), static_cast<int>(result.dims.size()));
  result.dims[axis] = 0;
  for (const Array& part : parts) {
    op.require(part.dims.size() == result.dims.size());
    Dims alike = part.dims;
    alike[axis] = result.dims[axis] = toDim(1.0 * result.dims[axis] + part.dims[axis]);
    op.require(alike == result.dims);
  }
  const int runs =
      countElements(result.dims) == 0 ? 0 : countElements({result.dims.begin(), result.dims.begin() + axis});
  for (int run = 0; run < runs; ++run) {
    for (const Array& part : parts) {
      const auto length = std::ssize(part.values) / runs;
      result.values.insert(result.values.end(), part.values.begin() + run * length,
                           part.values.begin() + (run + 1) * length);
    }
  }
  return result;
}

// Along the first axis only, which is all that shapes and tables need.
Array gather(const NodeProto& op, const Array& source, const Array& indices) {
  op.require(!source.dims.empty() && !source.values.empty() &&
             toIndex(op.number("axis", 0), static_cast<int>(source.dims.size())) == 0);
  Dims dims = indices.dims;
  dims.insert(dims.end(), source.dims.begin() + 1, source.dims.end());
  Array result = filled(op, dims, 0, source.whole);
  const std::int64_t length = stridesOf(source.dims)[0];
  auto to = result.values.begin();
  for (const float index : indices.values)
    to = std::copy_n(&source.values[toIndex(index, source.dims[0]) * length], length, to);
  return result;
}

// ScatterND, with an index for every axis.
Array scatter(const NodeProto& op, Array data, const Array& indices, const Array& updates) {
  const size_t rank = data.dims.size();
  op.require(op.text("reduction", "none") == "none" && !indices.dims.empty() &&
             std::cmp_equal(indices.dims.back(), rank) &&
             indices.values.size() == updates.values.size() * rank);
  const Strides strides = stridesOf(data.dims);
  auto index = indices.values.begin();
  for (const float update : updates.values) {
    std::int64_t offset = 0;
    for (size_t axis = 0; axis < rank; ++axis) offset += toIndex(*index++, data.dims[axis]) * strides[axis];
    data.values[offset] = update;
  }
  return data;
}

Array cast(const NodeProto& op, Array array) {
  const float type = op.number("to", 0);
  const bool truth = isType(type, ElementType::Bool);
  array.whole = truth || isType(type, ElementType::Int32) || isType(type, ElementType::Int64);
  op.require(array.whole || isRealType(type));
  if (!array.whole) return array;
  for (float& value : array.values) value = truth ? static_cast<float>(value != 0) : std::trunc(value);
  return array;
}

Array arithmetic(const NodeProto& op, const Array& left, const Array& right) {
  Array result = expand(op, left, right.dims);
  const auto function = functionOf(op, result.whole);
  op.require((op.type != "Div" && op.type != "Mod") || std::ranges::count(right.values, 0.0F) == 0);
  std::ranges::transform(result.values, expand(op, right, result.dims).values, result.values.begin(),
                         function);
  return result;
}

Array where(const NodeProto& op, const Array& condition, const Array& yes, const Array& no) {
  Array result = expand(op, no, broadcast(op, condition.dims, yes.dims));
  const Array chooses = expand(op, condition, result.dims);
  const Array others = expand(op, yes, result.dims);
  for (size_t index = 0; index < result.values.size(); ++index) {
    if (chooses.values[index] != 0) result.values[index] = others.values[index];
  }
  return result;
}

}  // namespace kakudai::onnx
