#include "graph/readers/safetensors_reader.h"

#define JSON_NO_IO
#include <nlohmann/json.hpp>

#include "graph/model_error.h"
#include "graph/readers/packed.h"

namespace kakudai::checkpoint {
namespace {

constexpr int kLengthBytes = 8;

BadModel damagedHeader() { return BadModel("it is damaged: its list of tensors cannot be read"); }

Element elementOfDtype(const std::string& dtype) {
  if (dtype == "F32") return {NumberType::Float32, 4};
  if (dtype == "F16") return {NumberType::Float16, 2};
  if (dtype == "BF16") return {NumberType::Bfloat16, 2};
  return {};
}

std::vector<std::int64_t> sizesIn(const nlohmann::json& list) {
  if (!list.is_array()) throw damagedHeader();
  std::vector<std::int64_t> sizes;
  for (const nlohmann::json& size : list) {
    if (!size.is_number_unsigned() || size.get<std::uint64_t>() > INT32_MAX) throw damagedHeader();
    sizes.push_back(size.get<std::int64_t>());
  }
  return sizes;
}

Tensor tensorOfEntry(const nlohmann::json& entry, std::int64_t dataStart) {
  const std::vector<std::int64_t> range = sizesIn(entry.at("data_offsets"));
  if (range.size() != 2) throw damagedHeader();
  return {.element = elementOfDtype(entry.at("dtype").get<std::string>()),
          .storageStart = dataStart + range[0],
          .storageBytes = range[1] - range[0],
          .dims = sizesIn(entry.at("shape"))};
}

}  // namespace

bool isSafetensors(std::string_view head) {
  return head.size() > kLengthBytes && head[kLengthBytes] == '{' &&
         unpack<std::uint64_t>(head).front() <= kLargestIndex;
}

TensorTable readSafetensors(const File& file) {
  const std::int64_t length = unpack<std::int64_t>(file.read(0, kLengthBytes)).front();
  TensorTable tensors;
  try {
    const nlohmann::json header = nlohmann::json::parse(file.read(kLengthBytes, length));
    for (const auto& [name, entry] : header.items()) {
      if (name == "__metadata__") continue;
      const Tensor& tensor = tensors[name] = tensorOfEntry(entry, kLengthBytes + length);
      file.require(tensor.storageStart, tensor.storageBytes);
    }
  } catch (const nlohmann::json::exception&) {
    throw damagedHeader();
  }
  return tensors;
}

}  // namespace kakudai::checkpoint
