#pragma once

#include <cstdint>
#include <map>
#include <string_view>
#include <variant>
#include <vector>

#include "graph/readers/onnx_arrays.h"

namespace kakudai::onnx {

// The values that are known without a picture: weights, and the arithmetic on shapes that exporters leave in.
class Constants {
 public:
  // `spareValues` is what folding may touch beyond the file's own weights.
  Constants(Message body, std::int64_t spareValues);

  [[nodiscard]] bool contains(std::string_view name) const { return known_.contains(name); }
  void set(std::string_view name, Array array);

  // Refuses the operator unless this input of it is a constant.
  Array input(const NodeProto& op, size_t index);
  // A setting that old opsets keep in an attribute and newer ones in an input. It is empty if absent.
  std::vector<float> setting(const NodeProto& op, std::string_view attribute, size_t index);

  // Works out an operator whose inputs are all constants.
  Array fold(const NodeProto& op);

  // The dimensions after a Reshape, Flatten, Squeeze or Unsqueeze.
  Dims reshaped(const NodeProto& op, const Dims& dims);
  // What a Slice takes of these dimensions.
  std::vector<Cut> cuts(const NodeProto& op, const Dims& dims);

 private:
  void charge(size_t count);

  // Initializers are decoded at each use, so that they are never all in memory twice.
  std::map<std::string_view, std::variant<Message, Array>> known_;
  // Numbers that may still be handled. A small file could otherwise ask for endless copies of a large tensor.
  std::int64_t budget_;
};

bool onlyReshapes(const NodeProto& op);
// The result of a Shape.
Array shapeOf(const NodeProto& op, const Dims& dims);

}  // namespace kakudai::onnx
