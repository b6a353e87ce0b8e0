#include "graph/readers/checkpoint_reader.h"

#include <algorithm>
#include <array>

#include "graph/model_error.h"
#include "graph/readers/pytorch_reader.h"
#include "graph/readers/safetensors_reader.h"

namespace kakudai::checkpoint {
namespace {

TensorTable readContainer(const File& file) {
  constexpr std::int64_t kHeadBytes = 32;
  const std::string head = file.read(0, std::min(file.size(), kHeadBytes));
  if (isPytorch(head)) return readPytorch(file);
  if (isSafetensors(head)) return readSafetensors(file);
  throw BadModel("it is neither a PyTorch nor a safetensors file. Download it again.");
}

}  // namespace

Checkpoint readCheckpoint(const File& file, const NodeSink& sink) {
  const std::array families{esrgan(), compact(), span(),   realPlksr(), rcan(),
                            mosr(),   hat(),     swinIr(), dat(),       omniSr()};
  Weights weights(file, readContainer(file));
  std::string names;
  for (const Architecture& family : families) {
    if (family.detect(weights)) return {family.build(weights, sink), family.name};
    if (!names.empty()) names += &family == &families.back() ? " and " : ", ";
    names += family.name;
  }
  throw UnsupportedModel("its network is of none of the families that run from a checkpoint: " + names +
                         ". " + kExportAdvice);
}

}  // namespace kakudai::checkpoint
