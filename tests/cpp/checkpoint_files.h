#pragma once

// Small checkpoints in each container, written as their makers write them.
#include <zlib.h>

#include <cstring>
#include <string>
#include <vector>

#include "graph/measure.h"
#include "graph/readers/checkpoint_reader.h"

namespace kakudai::testing {

inline checkpoint::File fileOf(std::string_view bytes) {
  return {std::ssize(bytes), [bytes](std::int64_t offset, std::int64_t count, char* to) {
            std::memcpy(to, bytes.data() + offset, count);
          }};
}

inline Graph graphOf(const checkpoint::File& file) {
  Graph all;
  const ValueId output =
      checkpoint::readCheckpoint(file, [&](const Node& node) { all.nodes.push_back(node); }).output;
  Graph graph = keepNeeded(std::move(all), output);
  measure(graph);
  return graph;
}

template <class... Numbers>
std::string littleEndian(Numbers... numbers) {
  return (std::string(reinterpret_cast<const char*>(&numbers), sizeof numbers) + ...);
}

struct SavedTensor {
  std::string name;
  std::vector<int> dims;
  std::vector<float> storage;
  int offset = 0;
  std::vector<int> strides;  // contiguous where it has none

  [[nodiscard]] std::string data() const {
    return {reinterpret_cast<const char*>(storage.data()), storage.size() * sizeof(float)};
  }
};

using SavedTensors = std::vector<SavedTensor>;

inline SavedTensor countingTensor(const std::string& name, const std::vector<int>& dims) {
  int count = 1;
  for (const int length : dims) count *= length;
  SavedTensor tensor{name, dims};
  for (int index = 0; index < count; ++index) tensor.storage.push_back(static_cast<float>(index % 17) / 64);
  return tensor;
}

// 2× for one channel.
inline SavedTensors smallCompact() {
  return {countingTensor("body.0.weight", {2, 1, 3, 3}), countingTensor("body.0.bias", {2}),
          countingTensor("body.1.weight", {2}), countingTensor("body.2.weight", {4, 2, 3, 3})};
}

inline std::string safetensorsFile(const SavedTensors& tensors) {
  std::string header = R"({"__metadata__":{"format":"pt"})";
  std::string data;
  for (const SavedTensor& tensor : tensors) {
    header += ",\"" + tensor.name + R"(":{"dtype":"F32","shape":[)";
    for (const int& length : tensor.dims)
      header += (&length == tensor.dims.data() ? "" : ",") + std::to_string(length);
    header += R"(],"data_offsets":[)" + std::to_string(data.size());
    data += tensor.data();
    header += "," + std::to_string(data.size()) + "]}";
  }
  return littleEndian(std::uint64_t{header.size() + 1}) + header + "}" + data;
}

inline std::string pickledText(const std::string& text) {
  return "X" + littleEndian(static_cast<std::uint32_t>(text.size())) + text;
}

inline std::string pickledTuple(const std::vector<int>& numbers) {
  std::string tuple = "(";
  for (const int number : numbers) tuple += "J" + littleEndian(number);
  return tuple + "t";
}

// Each tensor's storage has its name as the key.
inline std::string pickledState(const SavedTensors& tensors) {
  std::string state = "ccollections\nOrderedDict\nq\x01)R(";
  for (const SavedTensor& tensor : tensors) {
    std::vector<int> strides(tensor.dims.size(), 1);
    for (std::size_t axis = strides.size(); axis-- > 1;)
      strides[axis - 1] = strides[axis] * tensor.dims[axis];
    state += pickledText(tensor.name) + "ctorch._utils\n_rebuild_tensor_v2\n((" + pickledText("storage") +
             "ctorch\nFloatStorage\n" + pickledText(tensor.name) + pickledText("cuda:0") + "J" +
             littleEndian(static_cast<int>(tensor.storage.size())) + "tQJ" + littleEndian(tensor.offset) +
             pickledTuple(tensor.dims) + pickledTuple(tensor.strides.empty() ? strides : tensor.strides) +
             "\x89h\x01)RtR";
  }
  return state + "u}b";
}

inline std::string wholePickle(const std::string& object) { return "\x80\x02" + object + "."; }

inline std::string legacyFile(const SavedTensors& tensors, const std::string& object) {
  std::string keys = "](";
  std::string storages;
  for (const SavedTensor& tensor : tensors) {
    keys += pickledText(tensor.name);
    storages += littleEndian(std::uint64_t{tensor.storage.size()}) + tensor.data();
  }
  return wholePickle("\x8A\x0A\x6C\xFC\x9C\x46\xF9\x20\x6A\xA8\x50\x19") + wholePickle("M\xE9\x03") +
         wholePickle("}") + wholePickle(object) + wholePickle(keys + "e") + storages;
}

inline std::string zippedFile(const SavedTensors& tensors, const std::string& object) {
  using Short = std::uint16_t;
  using Long = std::uint32_t;
  std::string entries;
  std::string directory;
  const auto add = [&](const std::string& path, const std::string& data) {
    const Long size = data.size();
    const Long checksum = crc32(0, reinterpret_cast<const Bytef*>(data.data()), size);
    const std::string facts = littleEndian(Short{20}, Long{0}, Long{0}, checksum, size, size,
                                           static_cast<Short>(path.size()), Short{0});
    directory += "PK\x01\x02" + littleEndian(Short{20}) + facts +
                 littleEndian(Short{0}, Long{0}, Long{0}, static_cast<Long>(entries.size())) + path;
    entries += "PK\x03\x04" + facts + path + data;
  };
  add("model/data.pkl", wholePickle(object));
  for (const SavedTensor& tensor : tensors) add("model/data/" + tensor.name, tensor.data());
  const auto count = static_cast<Short>(tensors.size() + 1);
  return entries + directory + "PK\x05\x06" +
         littleEndian(Long{0}, count, count, static_cast<Long>(directory.size()),
                      static_cast<Long>(entries.size()), Short{0});
}

inline std::vector<std::string> pytorchFiles(const SavedTensors& tensors) {
  return {zippedFile(tensors, pickledState(tensors)), legacyFile(tensors, pickledState(tensors))};
}

}  // namespace kakudai::testing
