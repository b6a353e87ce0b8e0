#pragma once

#include <cstdint>
#include <map>
#include <string_view>
#include <vector>

#include "graph/onnx_fields.h"
#include "graph/readers/protobuf.h"

// The tensors and nodes of an ONNX file, as they are stored.
namespace kakudai::onnx {

using Dims = std::vector<int>;

// A constant of any type. Floats hold the whole numbers of shape arithmetic exactly.
struct Array {
  Dims dims;
  std::vector<float> values;
  bool whole = false;
};

// Throws where there would be more elements than a network may have weights.
int countElements(const Dims& dims);

Array readTensor(Message stored);

bool isType(double code, ElementType type);
bool isRealType(double code);

class NodeProto {
 public:
  explicit NodeProto(Message stored);

  std::string_view type;
  // An optional input that is left out has an empty name.
  std::vector<std::string_view> inputs;
  std::vector<std::string_view> outputs;
  // The first of them.
  std::string_view output;

  [[nodiscard]] bool hasInput(size_t index) const { return index < inputs.size() && !inputs[index].empty(); }
  [[nodiscard]] bool has(std::string_view name) const { return attributes_.contains(name); }
  // An attribute that is a number, a list or a tensor. It has no values where it is absent.
  [[nodiscard]] Array array(std::string_view name) const;
  [[nodiscard]] float number(std::string_view name, float absent) const;
  [[nodiscard]] std::string_view text(std::string_view name, std::string_view absent) const;

  // Throws UnsupportedModel unless the condition holds.
  void require(bool condition) const;

 private:
  std::map<std::string_view, Message> attributes_;
};

}  // namespace kakudai::onnx
