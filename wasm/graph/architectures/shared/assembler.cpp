#include "graph/architectures/shared/assembler.h"

#include <cmath>
#include <numeric>

#include "graph/rewrites/picture_form.h"

namespace kakudai::checkpoint {

Assembler::Assembler(Weights& weights, const NodeSink& sink, int channels)
    : weights_(weights),
      sink_(sink),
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

ValueId Assembler::groupNorm(const std::string& layer, int groups, float epsilon, ValueId x) {
  const int channels = channelsOf(x);
  return addGroupNorm(builder_, x,
                      {groups, weights_.values(layer + ".weight", channels),
                       weights_.values(layer + ".bias", channels), epsilon});
}

ValueId Assembler::finish(ValueId output) {
  weights_.requireAllUsed();
  if (channels_ != 1 && channelsOf(output) == 1) output = repeatChannels(3, output);
  output = dropAlpha(builder_, output, kRgbaChannels);
  builder_.drain(sink_);
  return output;
}

int shuffleFactor(int manyChannels, int fewChannels) {
  const auto factor = static_cast<int>(std::lround(std::sqrt(1.0 * manyChannels / fewChannels)));
  if (factor * factor * fewChannels != manyChannels) throw unknownVariant("its channels fit no whole scale");
  return factor;
}

Filter someOutputs(const Filter& filter, int first, int count) {
  if (first < 0 || count < 1 || first + count > filter.outputs)
    throw unknownVariant("its channels are split otherwise");
  std::vector<int> outputs(count);
  std::iota(outputs.begin(), outputs.end(), first);
  return pickOutputs(filter, outputs);
}

void appendOutputs(Filter& filter, const Filter& more) {
  filter.outputs += more.outputs;
  filter.weights.insert(filter.weights.end(), more.weights.begin(), more.weights.end());
  filter.bias.insert(filter.bias.end(), more.bias.begin(), more.bias.end());
}

}  // namespace kakudai::checkpoint
