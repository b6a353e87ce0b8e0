#include "graph/readers/onnx_file.h"

#include <algorithm>
#include <cfloat>
#include <utility>

#include "graph/bounds.h"
#include "graph/float16.h"
#include "graph/model_error.h"
#include "graph/readers/packed.h"

namespace kakudai::onnx {
namespace {

constexpr size_t mostDims = 8;

float toFloat(std::int64_t value) { return static_cast<float>(value); }

std::vector<float> toFloats(const std::vector<std::int64_t>& integers,
                            float (*convert)(std::int64_t) = toFloat) {
  std::vector<float> values(integers.size());
  std::ranges::transform(integers, values.begin(), convert);
  return values;
}

std::vector<float> readValues(Message stored, double type) {
  const std::string_view raw = stored.text(tensor::raw);
  if (isType(type, ElementType::Float))
    return raw.empty() ? stored.floats(tensor::floats) : unpack<float>(raw);
  if (isType(type, ElementType::Float16)) {
    if (!raw.empty()) return unpack<std::uint16_t>(raw, fromFloat16);
    return toFloats(stored.integers(tensor::int32s),
                    [](std::int64_t bits) { return fromFloat16(static_cast<std::uint16_t>(bits)); });
  }
  if (isType(type, ElementType::Int32)) {
    return raw.empty() ? toFloats(stored.integers(tensor::int32s)) : unpack<std::int32_t>(raw, toFloat);
  }
  if (isType(type, ElementType::Int64)) {
    return raw.empty() ? toFloats(stored.integers(tensor::int64s)) : unpack<std::int64_t>(raw, toFloat);
  }
  if (isType(type, ElementType::Double) && !raw.empty()) {
    return unpack<double>(
        raw, [](double value) { return static_cast<float>(std::clamp<double>(value, -FLT_MAX, FLT_MAX)); });
  }
  throw UnsupportedModel("it has weights that are neither float32 nor float16");
}

}  // namespace

bool isType(double code, ElementType type) { return code == static_cast<int>(type); }

bool isRealType(double code) {
  return isType(code, ElementType::Float) || isType(code, ElementType::Float16) ||
         isType(code, ElementType::Double);
}

int countElements(const Dims& dims) {
  if (dims.size() > mostDims) throw UnsupportedModel("a tensor has too many dimensions");
  int count = 1;
  for (const int dim : dims) count = checkedSize(1.0 * count * dim, 0, bounds::weights, "a tensor's size");
  return count;
}

Array readTensor(Message stored) {
  const auto type = static_cast<double>(stored.integer(tensor::type));
  Array array{{}, readValues(stored, type), !isRealType(type)};
  for (const std::int64_t dim : stored.integers(tensor::dims)) {
    array.dims.push_back(checkedSize(static_cast<double>(dim), 0, bounds::weights, "a tensor's size"));
  }
  if (std::cmp_not_equal(countElements(array.dims), array.values.size())) {
    throw BadModel("a tensor does not have as many values as it says");
  }
  return array;
}

NodeProto::NodeProto(Message stored) : type(stored.text(node::type)) {
  for (const Message name : stored.messages(node::output)) outputs.push_back(name.bytes());
  const std::string_view domain = stored.text(node::domain);
  require(!outputs.empty() && (domain.empty() || domain == "ai.onnx"));
  output = outputs.front();
  for (const Message input : stored.messages(node::input)) inputs.push_back(input.bytes());
  require(inputs.size() <= bounds::nodeInputs && outputs.size() <= bounds::nodeInputs);
  for (const Message item : stored.messages(node::attribute)) attributes_[item.text(attribute::name)] = item;
}

Array NodeProto::array(std::string_view name) const {
  if (!has(name)) return {{0}, {}};
  const Message stored = attributes_.at(name);
  if (const Message value = stored.message(attribute::tensor); !value.bytes().empty())
    return readTensor(value);
  if (auto list = stored.floats(attribute::reals); !list.empty())
    return {{static_cast<int>(list.size())}, list};
  if (auto list = toFloats(stored.integers(attribute::integers)); !list.empty()) {
    return {{static_cast<int>(list.size())}, list, true};
  }
  if (const auto real = stored.floats(attribute::real); !real.empty()) return {{}, {real.back()}};
  // Some writers leave a value of 0 out.
  return {{}, {toFloat(stored.integer(attribute::integer))}, true};
}

float NodeProto::number(std::string_view name, float absent) const {
  const std::vector<float> values = array(name).values;
  return values.empty() ? absent : values.front();
}

std::string_view NodeProto::text(std::string_view name, std::string_view absent) const {
  return has(name) ? attributes_.at(name).text(attribute::text) : absent;
}

void NodeProto::require(bool condition) const {
  if (!condition) throw UnsupportedModel("the engine cannot run its " + printable(type) + " operator");
}

}  // namespace kakudai::onnx
