#include "graph/architectures/shared/attention_heads.h"

#include <cmath>

namespace kakudai::checkpoint {
namespace {

UnsupportedModel unevenHeads() { return unknownVariant("its heads do not fit its channels"); }

// Fills each run of so many numbers up with zeros.
std::vector<float> padRuns(const std::vector<float>& numbers, std::size_t length, std::size_t padded) {
  std::vector<float> result(numbers.size() / length * padded);
  for (std::size_t index = 0; index < numbers.size(); ++index)
    result[index / length * padded + index % length] = numbers[index];
  return result;
}

}  // namespace

HeadLayout::HeadLayout(int channels, int heads) : depth_(channels / std::max(heads, 1)) {
  if (depth_ * heads != channels) throw unevenHeads();
}

int HeadLayout::padded(int channels) const {
  if (channels % depth_ != 0) throw unevenHeads();
  return channels / depth_ * paddedDepth();
}

Filter HeadLayout::padOutputs(Filter filter) const {
  const std::size_t each = filter.weights.size() / filter.outputs;
  filter.outputs = padded(filter.outputs);
  filter.weights = padRuns(filter.weights, depth_ * each, paddedDepth() * each);
  filter.bias = padRuns(filter.bias, depth_, paddedDepth());
  return filter;
}

Filter HeadLayout::padInputs(Filter filter) const {
  filter.inputs = padded(filter.inputs);
  const std::size_t area = static_cast<std::size_t>(filter.kernel) * filter.kernel;
  filter.weights = padRuns(filter.weights, depth_ * area, paddedDepth() * area);
  return filter;
}

Filter HeadLayout::forAttention(Filter filter) const {
  const float scale = 1 / std::sqrt(static_cast<float>(depth_));
  for (float& weight : std::span(filter.weights).first(filter.weights.size() / 3)) weight *= scale;
  for (float& bias : std::span(filter.bias).first(filter.outputs / 3)) bias *= scale;
  return padOutputs(std::move(filter));
}

}  // namespace kakudai::checkpoint
