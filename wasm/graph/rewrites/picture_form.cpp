#include "graph/rewrites/picture_form.h"

#include "graph/measure.h"

namespace kakudai {
namespace {

constexpr int kRgbChannels = 3;

// Copies channels, as far as both have them, times a factor.
Convolution copying(int inputs, int outputs, float factor = 1, bool reverses = false) {
  Filter filter{inputs, outputs, 1, 1, 0, std::vector<float>(inputs * outputs), std::vector<float>(outputs)};
  for (int output = 0; output < std::min(inputs, outputs); ++output)
    filter.weights[output * inputs + (reverses ? inputs - 1 - output : output)] = factor;
  return {filter};
}

}  // namespace

Graph adapt(const Graph& graph, const PictureForm& form) {
  const Geometry geometry = measure(graph);
  const int channels = geometry.channels;
  Graph adapted{{graph.nodes.front()}};
  const auto add = [&](Operation operation, std::vector<ValueId> inputs) {
    adapted.nodes.push_back({std::move(operation), std::move(inputs)});
    return static_cast<ValueId>(adapted.nodes.size()) - 1;
  };
  ValueId last =
      form.inputRange != 1 || form.bgr ? add(copying(channels, channels, form.inputRange, form.bgr), {0}) : 0;
  const ValueId shift = last;
  for (const Node& node : std::span(graph.nodes).subspan(1)) {
    last = add(node.operation, node.inputs);
    for (ValueId& input : adapted.nodes.back().inputs) input += shift;
  }
  if (form.outputRange != 1 || form.bgr)
    last = add(copying(channels, channels, 1 / form.outputRange, form.bgr), {last});
  if (form.addsInput) {
    const int crop = geometry.crop();
    const ValueId enlarged =
        add(Resize{Resize::Kind::Nearest, geometry.scale}, {add(Crop{crop, crop, crop, crop}, {0})});
    add(Binary{Binary::Kind::Add}, {last, enlarged});
  }
  return adapted;
}

ValueId addOpaqueAlpha(GraphBuilder& builder, ValueId picture, int channels) {
  if (channels != kRgbaChannels) return picture;
  Convolution widening = copying(kRgbChannels, kRgbaChannels);
  widening.bias.back() = 1;
  return builder.add(widening, {picture});
}

ValueId dropAlpha(GraphBuilder& builder, ValueId result, int channels) {
  if (channels != kRgbaChannels || builder.shape(result).channels != kRgbaChannels) return result;
  return builder.add(copying(kRgbaChannels, kRgbChannels), {result});
}

}  // namespace kakudai
