#include <algorithm>

#include "engine/layers/shared/row_layer.h"

namespace kakudai {
namespace {

// Copies the input to the output's channels from `firstChannel` on, and clears the padding after the last.
void copyChannelsRow(const FeatureMap& input, int firstChannel, const FeatureMap& output, RowIndex row) {
  const bool last = firstChannel + input.channels == output.channels;
  for (int x = 0; x < output.width; ++x) {
    float* const to = output.at(row.image, row.y, x);
    const float* const from = input.at(row.image, row.y, x);
    const int inVectors = floorTo(input.channels, kLanes);
    copyVectors(from, inVectors, to + firstChannel);
    for (int channel = inVectors; channel < input.channels; ++channel)
      to[firstChannel + channel] = from[channel];
    if (last) std::fill(to + output.channels, to + output.pixelStride(), 0.0F);
  }
}

}  // namespace

std::unique_ptr<Layer> makeLayer(const Concat& /*concat*/, const LayerSource& source) {
  return byRows(source, [](const RowCall& call) {
    int firstChannel = 0;
    for (std::size_t index = 0; index < call.step.inputs.size(); ++index) {
      const FeatureMap part = call.input(index);
      copyChannelsRow(part, firstChannel, call.output, call.row);
      firstChannel += part.channels;
    }
  });
}

}  // namespace kakudai
