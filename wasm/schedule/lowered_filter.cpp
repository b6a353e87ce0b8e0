#include "schedule/lowered_filter.h"

namespace kakudai {
namespace {

// outputOf(group, channel) is the source's output, and tapOf(place, tap) its tap along one axis.
template <typename OutputOf, typename TapOf>
LoweredFilter arrange(const Filter& filter, Window window, int channels, int lanes, const OutputOf& outputOf,
                      const TapOf& tapOf) {
  const int groupColumns = roundUp(channels, lanes);
  const int spread = window.spread;
  LoweredFilter lowered{roundUp(filter.inputs, lanes),
                        spread * spread * groupColumns,
                        window.taps,
                        window.stride,
                        spread,
                        filter.padding};
  const std::ptrdiff_t taps = window.taps * window.taps;
  const std::ptrdiff_t sourceTaps = filter.kernel * filter.kernel;
  lowered.weights.resize(lowered.columns * taps * lowered.inputs);
  lowered.bias.resize(lowered.columns);
  for (int column = 0; column < lowered.columns; ++column) {
    if (column % groupColumns >= channels) continue;
    const int group = column / groupColumns;
    const int output = outputOf(group, column % groupColumns);
    lowered.bias[column] = filter.bias[output];
    for (int tap = 0; tap < taps; ++tap) {
      const int y = tapOf(group / spread, tap / window.taps);
      const int x = tapOf(group % spread, tap % window.taps);
      if (y >= filter.kernel || x >= filter.kernel) continue;
      const float* const from = &filter.weights[output * sourceTaps * filter.inputs + y * filter.kernel + x];
      float* const to = &lowered.weights[(column * taps + tap) * lowered.inputs];
      for (int input = 0; input < filter.inputs; ++input) to[input] = from[input * sourceTaps];
    }
  }
  return lowered;
}

LoweredFilter lower(const Convolution& filter, int shuffle, int lanes) {
  const int groups = shuffle * shuffle;
  return arrange(
      filter, {.taps = filter.kernel, .stride = filter.stride, .spread = shuffle}, filter.outputs / groups,
      lanes, [&](int group, int channel) { return channel * groups + group; },
      [](int /*place*/, int tap) { return tap; });
}

// Deconvolution::window() derives this.
LoweredFilter lower(const Deconvolution& filter, int lanes) {
  const Window window = filter.window();
  return arrange(
      filter, window, filter.outputs, lanes, [](int /*group*/, int channel) { return channel; },
      [&](int place, int tap) { return place + (window.taps - 1 - tap) * window.spread; });
}

void scale(LoweredFilter& filter, const std::vector<float>& factors) {
  const int groupColumns = filter.columns / filter.spread / filter.spread;
  const std::size_t run = filter.weights.size() / filter.columns;
  for (int column = 0; column < filter.columns; ++column) {
    const float factor = factors[column % groupColumns % factors.size()];
    filter.bias[column] *= factor;
    for (float& weight : std::span(filter.weights).subspan(column * run, run)) weight *= factor;
  }
}

}  // namespace

LoweredFilter lowerFilter(const Graph& graph, const Step& step, int lanes) {
  const Operation& operation = graph.nodes[step.node].operation;
  const auto* const plain = std::get_if<Convolution>(&operation);
  LoweredFilter filter = plain != nullptr ? lower(*plain, step.shuffle, lanes)
                                          : lower(std::get<Deconvolution>(operation), lanes);
  if (step.factors) scale(filter, std::get<Constant>(graph.nodes[*step.factors].operation).values);
  return filter;
}

LoweredFilter lowerLinear(const Graph& graph, ValueId node, int lanes) {
  return lower(std::get<Convolution>(graph.nodes[node].operation), 1, lanes);
}

std::vector<float> lowerDepthwise(const DepthwiseConvolution& filter, int lanes) {
  const std::ptrdiff_t taps = filter.kernel * filter.kernel;
  const int channels = roundUp(filter.outputs, lanes);
  std::vector<float> numbers((taps + 1) * channels);
  for (int channel = 0; channel < filter.outputs; ++channel) {
    for (int tap = 0; tap < taps; ++tap)
      numbers[tap * channels + channel] = filter.weights[channel * taps + tap];
    numbers[taps * channels + channel] = filter.bias[channel];
  }
  return numbers;
}

}  // namespace kakudai
