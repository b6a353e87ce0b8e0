#pragma once

#include <algorithm>
#include <map>
#include <string_view>

#include "graph/model_error.h"
#include "graph/readers/onnx_file.h"

namespace kakudai::onnx {

// PyTorch's classic exporter writes Mish as x * Tanh(Softplus(x)). The engine has no Softplus by itself.
class MishReader {
 public:
  [[nodiscard]] bool takes(const NodeProto& op) const {
    return op.type == "Softplus" ||
           std::ranges::any_of(op.inputs, [&](std::string_view name) { return steps_.contains(name); });
  }

  // True for the last of the three operators, whose first input is x.
  bool follow(const NodeProto& op) {
    op.require(op.hasInput(0));
    const auto before = steps_.find(op.inputs.back());
    if (before == steps_.end()) {
      requirePartOfMish(op.type == "Softplus");
      steps_[op.output] = {op.inputs[0], "Tanh"};
      return false;
    }
    const auto [x, expected] = before->second;
    requirePartOfMish(op.type == expected && (op.type == "Tanh" || op.inputs[0] == x));
    if (op.type == "Tanh") steps_[op.output] = {x, "Mul"};
    return op.type == "Mul";
  }

 private:
  static void requirePartOfMish(bool condition) {
    if (!condition)
      throw UnsupportedModel("the engine cannot run its \"Softplus\" operator, which is no part of Mish");
  }

  struct Step {
    std::string_view x;
    std::string_view nextType;
  };

  std::map<std::string_view, Step> steps_;
};

}  // namespace kakudai::onnx
