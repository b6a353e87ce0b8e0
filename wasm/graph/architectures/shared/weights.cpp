#include "graph/architectures/shared/weights.h"

namespace kakudai::checkpoint {
namespace {

// Training programs wrap a network in others, which add these to its names.
std::string_view withoutWrappers(std::string_view name) {
  for (const std::string_view prefix : {"module.", "netG.", "_orig_mod."}) {
    if (name.starts_with(prefix)) name.remove_prefix(prefix.size());
  }
  return name;
}

}  // namespace

UnsupportedModel unknownVariant(const std::string& difference) {
  return UnsupportedModel("it is an unknown variant of its family: " + difference + ". " + kExportAdvice);
}

Weights::Weights(const File& file, const TensorTable& tensors) : file_(file) {
  for (const auto& [wrapped, tensor] : tensors) {
    const std::string name(withoutWrappers(wrapped));
    tensors_[name] = tensor;
    // A single number is a count of training steps or the like.
    if (!tensor.dims.empty()) unused_.insert(name);
  }
}

const Tensor& Weights::tensor(const std::string& name) const {
  const auto found = tensors_.find(name);
  if (found == tensors_.end()) throw unknownVariant("it lacks the tensor " + printable(name));
  return found->second;
}

int Weights::size(const std::string& name, std::size_t axis) const {
  const std::vector<std::int64_t>& dims = tensor(name).dims;
  if (dims.size() != 4 || dims[2] != dims[3] || dims[2] % 2 == 0)
    throw unknownVariant("the tensor " + printable(name) + " has another shape");
  return checkedSize(static_cast<double>(dims[axis]), 1, bounds::channels, "a tensor's size");
}

int Weights::matrixSize(const std::string& name, std::size_t axis) const {
  constexpr int kLongestSide = 10'000;  // a table of position biases for the largest windows
  const std::vector<std::int64_t>& dims = tensor(name).dims;
  if (dims.size() != 2) throw unknownVariant("the tensor " + printable(name) + " has another shape");
  return checkedSize(static_cast<double>(dims[axis]), 1, kLongestSide, "a tensor's size");
}

std::vector<float> Weights::values(const std::string& name) {
  ignore(name);
  return readValues(file_, tensor(name));
}

std::vector<float> Weights::values(const std::string& name, int count) {
  std::vector<float> all = values(name);
  if (std::ssize(all) != count) throw unknownVariant("the tensor " + printable(name) + " has another shape");
  return all;
}

Filter Weights::filter(const std::string& layer) {
  const int kernel = size(layer + ".weight", 2);
  return filled({inputsOf(layer), outputsOf(layer), kernel, 1, kernel / 2}, layer);
}

Filter Weights::linear(const std::string& layer) {
  return filled({matrixSize(layer + ".weight", 1), matrixSize(layer + ".weight", 0)}, layer);
}

Filter Weights::filled(Filter filter, const std::string& layer) {
  filter.weights = values(layer + ".weight");
  if (has(layer + ".bias")) filter.bias = values(layer + ".bias");
  filter.check({});
  return filter;
}

void Weights::requireAllUsed() const {
  if (!unused_.empty()) throw unknownVariant("it also has the tensor " + printable(*unused_.begin()));
}

}  // namespace kakudai::checkpoint
