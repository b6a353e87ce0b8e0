#include "graph/architectures/shared/assembler.h"

#include <cmath>

#include "graph/rewrites/picture_form.h"

namespace kakudai::checkpoint {

Assembler::Assembler(Weights& weights, int channels)
    : weights_(weights),
      channels_(channels),
      builder_(channels == kRgbaChannels ? 3 : channels),
      input_(addOpaqueAlpha(builder_, 0, channels)) {}

ValueId Assembler::shuffleTo(int channels, ValueId x) {
  const int factor = shuffleFactor(channelsOf(x), channels);
  return factor == 1 ? x : add(PixelShuffle{factor}, {x});
}

ValueId Assembler::layerNorm(const std::string& layer, float epsilon, ValueId x) {
  return add(LayerNorm{weights_.values(layer + ".weight"), weights_.values(layer + ".bias"), epsilon}, {x});
}

Graph Assembler::finish(ValueId output) && {
  weights_.requireAllUsed();
  if (channels_ != 1 && channelsOf(output) == 1) output = convolve(repeatingChannels(1, 3), output);
  output = dropAlpha(builder_, output, kRgbaChannels);
  return std::move(builder_).finish(output);
}

int shuffleFactor(int manyChannels, int fewChannels) {
  const auto factor = static_cast<int>(std::lround(std::sqrt(1.0 * manyChannels / fewChannels)));
  if (factor * factor * fewChannels != manyChannels) throw unknownVariant("its channels fit no whole scale");
  return factor;
}

Filter someOutputs(const Filter& filter, int first, int count) {
  if (first < 0 || count < 1 || first + count > filter.outputs)
    throw unknownVariant("its channels are split otherwise");
  const std::ptrdiff_t each = std::ssize(filter.weights) / filter.outputs;
  const auto weights = filter.weights.begin() + first * each;
  const auto bias = filter.bias.begin() + first;
  return {filter.inputs,       count,      filter.kernel,
          filter.stride,       filter.pad, {weights, weights + count * each},
          {bias, bias + count}};
}

void appendOutputs(Filter& filter, const Filter& more) {
  filter.outputs += more.outputs;
  filter.weights.insert(filter.weights.end(), more.weights.begin(), more.weights.end());
  filter.bias.insert(filter.bias.end(), more.bias.begin(), more.bias.end());
}

Filter repeatingChannels(int channels, int repeats) {
  Filter filter{channels, channels * repeats, 1, 1, 0, std::vector<float>(channels * channels * repeats)};
  for (int output = 0; output < filter.outputs; ++output)
    filter.weights[output * channels + output / repeats] = 1;
  return filter;
}

}  // namespace kakudai::checkpoint
