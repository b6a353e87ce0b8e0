#pragma once

#include <set>

#include "graph/operators/filter.h"
#include "graph/readers/checkpoint_file.h"

namespace kakudai::checkpoint {

constexpr const char* kExportAdvice = "Export it to ONNX, for example with chaiNNer, and use that file.";

// For a network that has a known family's names, but is built otherwise.
UnsupportedModel unknownVariant(const std::string& difference);

// The name of the part of a `Sequential` with this index.
inline std::string nth(const std::string& sequence, int index) {
  return sequence + "." + std::to_string(index);
}

// A checkpoint's tensors by name. Asking for one that it lacks throws UnsupportedModel.
class Weights {
 public:
  Weights(const File& file, const TensorTable& tensors);

  [[nodiscard]] bool has(const std::string& name) const { return tensors_.contains(name); }
  // Of the convolution with this name.
  [[nodiscard]] int outputsOf(const std::string& layer) const { return size(layer + ".weight", 0); }
  [[nodiscard]] int inputsOf(const std::string& layer) const { return size(layer + ".weight", 1); }
  // Of a tensor with two axes.
  [[nodiscard]] int matrixSize(const std::string& name, std::size_t axis) const;

  std::vector<float> values(const std::string& name);
  // Of a tensor that must have so many.
  std::vector<float> values(const std::string& name, int count);
  // A convolution that keeps its map's size, by padding with zeros.
  Filter filter(const std::string& layer);
  // A linear layer on each pixel, as a 1×1 convolution.
  Filter linear(const std::string& layer);
  void ignore(const std::string& name) { unused_.erase(name); }
  void ignoreAll(std::string_view ending) {
    std::erase_if(unused_, [&](const std::string& name) { return name.ends_with(ending); });
  }
  // A tensor that is left over belongs to a layer that the graph lacks, so the picture would be wrong.
  void requireAllUsed() const;

 private:
  [[nodiscard]] const Tensor& tensor(const std::string& name) const;
  [[nodiscard]] int size(const std::string& name, std::size_t axis) const;
  Filter filled(Filter filter, const std::string& layer);

  const File& file_;
  TensorTable tensors_;
  std::set<std::string> unused_;
};

}  // namespace kakudai::checkpoint
