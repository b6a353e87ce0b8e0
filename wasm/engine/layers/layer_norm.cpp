// y = (x - mean) / sqrt(variance + epsilon) * gamma + beta, with the mean and variance of each pixel's
// channels.
#include <cmath>
#include <utility>

#include "engine/layers/shared/row_layer.h"

namespace kakudai {
namespace {

// `norm` has its gamma and beta padded to whole vectors with zeros.
void normaliseRow(const FeatureMap& input, const LayerNorm& norm, const FeatureMap& output, RowIndex row) {
  const float* const gamma = norm.gamma.data();
  const float* const beta = norm.beta.data();
  const int channels = output.channels;
  const int inVectors = channels / kLanes * kLanes;
  for (int x = 0; x < output.width; ++x) {
    const float* const from = input.at(row.image, row.y, x);
    const auto meanOf = [&](const auto& term) {
      Float4 sums{};
      for (int channel = 0; channel < inVectors; channel += kLanes) sums += term(load(from + channel));
      for (int channel = inVectors; channel < channels; ++channel) sums[0] += term(from[channel]);
      return (sums[0] + sums[1] + sums[2] + sums[3]) / static_cast<float>(channels);
    };
    const float mean = meanOf([](auto value) { return value; });
    const float factor =
        1 / std::sqrt(meanOf([&](auto value) { return (value - mean) * (value - mean); }) + norm.epsilon);
    float* const to = output.at(row.image, row.y, x);
    for (int channel = 0; channel < channels; channel += kLanes) {
      store(to + channel,
            multiplyAdd((load(from + channel) - mean) * factor, load(gamma + channel), load(beta + channel)));
    }
  }
}

}  // namespace

std::unique_ptr<Layer> makeLayer(const LayerNorm& norm, const LayerSource& source) {
  LayerNorm padded = norm;
  for (std::vector<float>* numbers : padded.numbers()) numbers->resize(roundUp(source.channels, kLanes));
  return byRows(source, [padded = std::move(padded)](const RowCall& call) {
    normaliseRow(call.input(), padded, call.output, call.row);
  });
}

}  // namespace kakudai
