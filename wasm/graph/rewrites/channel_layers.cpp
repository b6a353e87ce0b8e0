#include "graph/rewrites/channel_layers.h"

#include <algorithm>

#include "graph/bounds.h"
#include "graph/model_error.h"

namespace kakudai {
namespace {

std::vector<int> channelList(double count) {
  return std::vector<int>(checkedSize(count, 1, bounds::channels, "a layer's number of channels"));
}

// For each channel, the mean of its group over the whole picture.
ValueId groupMean(GraphBuilder& builder, ValueId value, int groups) {
  const int channels = builder.shape(value).channels;
  const int size = channels / groups;
  Filter mean{channels, channels};
  for (int pair = 0; pair < channels * channels; ++pair)
    mean.weights.push_back(pair / channels / size == pair % channels / size ? 1.0F / size : 0);
  return builder.add(Convolution{std::move(mean)}, {builder.add(GlobalAverage{}, {value})});
}

std::vector<float> forEachChannel(const std::vector<float>& numbers, int channels) {
  const auto count = static_cast<int>(numbers.size());
  if (count == 0 || channels % count != 0) throw BadModel("a norm's weights do not match its channels");
  std::vector<float> spread(channels);
  for (int channel = 0; channel < channels; ++channel)
    spread[channel] = numbers[channel / (channels / count)];
  return spread;
}

}  // namespace

Filter pickOutputs(const Filter& all, const std::vector<int>& outputs) {
  Filter picked{all.inputs, static_cast<int>(outputs.size()), all.kernel, all.stride, all.pad, {}, {},
                all.padding};
  const std::ptrdiff_t each = std::ssize(all.weights) / all.outputs;
  if (each > bounds::weights / picked.outputs) throw UnsupportedModel("it has too many weights");
  for (const int output : outputs) {
    const auto weights = all.weights.begin() + output * each;
    picked.weights.insert(picked.weights.end(), weights, weights + each);
    picked.bias.push_back(all.bias[output]);
  }
  return picked;
}

ValueId pickChannels(GraphBuilder& builder, ValueId value, const std::vector<int>& channels) {
  const int available = builder.shape(value).channels;
  for (const int channel : channels) checkedSize(channel, 0, available - 1, "a channel's index");
  const auto count = static_cast<int>(channels.size());
  const bool rises = std::ranges::adjacent_find(channels, std::greater_equal()) == channels.end();
  if (count == available && rises) return value;

  const Node& node = builder.node(value);
  const auto* convolution = std::get_if<Convolution>(&node.operation);
  // A builder that was drained no longer has the weights.
  if (convolution != nullptr && !convolution->weights.empty())
    return builder.add(Convolution{pickOutputs(*convolution, channels)}, node.inputs);
  Filter picking{available, count, 1, 1, 0, std::vector<float>(channels.size() * available)};
  for (int output = 0; output < count; ++output) picking.weights[output * available + channels[output]] = 1;
  return builder.add(Convolution{std::move(picking)}, {value});
}

ValueId sliceChannels(GraphBuilder& builder, ValueId value, int first, int count, int step) {
  std::vector<int> channels = channelList(count);
  for (int index = 0; index < count; ++index) channels[index] = first + index * step;
  return pickChannels(builder, value, channels);
}

ValueId repeatChannels(GraphBuilder& builder, ValueId value, int repeats) {
  std::vector<int> channels = channelList(1.0 * repeats * builder.shape(value).channels);
  for (int index = 0; index < std::ssize(channels); ++index) channels[index] = index / repeats;
  return pickChannels(builder, value, channels);
}

Convolution meanOfChannels(int channels) {
  return {{channels, 1, 1, 1, 0, std::vector<float>(channels, 1.0F / channels), {0}}};
}

ValueId addGroupNorm(GraphBuilder& builder, ValueId value, const GroupNorm& norm) {
  using Kind = Binary::Kind;
  const int channels = builder.shape(value).channels;
  if (norm.groups < 1 || channels % norm.groups != 0)
    throw UnsupportedModel("its channels fit no groups of its norm");
  const ValueId centred =
      builder.add(Binary{Kind::Subtract}, {value, groupMean(builder, value, norm.groups)});
  const ValueId variance =
      groupMean(builder, builder.add(Binary{Kind::Multiply}, {centred, centred}), norm.groups);
  const ValueId deviation =
      builder.add(Activation{Activation::Kind::Root}, {builder.combine(Kind::Add, variance, {norm.epsilon})});
  const ValueId gamma = builder.add(Constant{forEachChannel(norm.gamma, channels)}, {});
  const ValueId factor = builder.add(Binary{Kind::Divide}, {gamma, deviation});
  const ValueId scaled = builder.add(Binary{Kind::Multiply}, {centred, factor});
  std::vector<float> beta = forEachChannel(norm.beta, channels);
  // PyTorch exports a norm without weights, and applies them after it.
  if (std::ranges::count(beta, 0.0F) == channels) return scaled;
  return builder.combine(Kind::Add, scaled, std::move(beta));
}

}  // namespace kakudai
