#include "schedule/lowered_filter.h"

namespace kakudai {
namespace {

// outputOf(group, channel) is the source's output, and tapOf(place, tap) its tap along one axis.
template <typename OutputOf, typename TapOf>
LoweredFilter arrange(const Filter& filter, Window window, int channels, int lanes, const OutputOf& outputOf,
                      const TapOf& tapOf) {
  const int groupColumns = roundUp(channels, lanes);
  const int spread = window.spread;
  LoweredFilter lowered{roundUp(filter.inputs, lanes), spread * spread * groupColumns, window.taps,
                        window.stride, spread};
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

}  // namespace

LoweredFilter lowerFilter(const Convolution& filter, int shuffle, int lanes) {
  const int groups = shuffle * shuffle;
  return arrange(
      filter, {.taps = filter.kernel, .stride = filter.stride, .spread = shuffle}, filter.outputs / groups,
      lanes, [&](int group, int channel) { return channel * groups + group; },
      [](int /*place*/, int tap) { return tap; });
}

// Deconvolution::window() derives this.
LoweredFilter lowerFilter(const Deconvolution& filter, int lanes) {
  const Window window = filter.window();
  return arrange(
      filter, window, filter.outputs, lanes, [](int /*group*/, int channel) { return channel; },
      [&](int place, int tap) { return place + (window.taps - 1 - tap) * window.spread; });
}

}  // namespace kakudai
