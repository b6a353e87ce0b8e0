// DAT: blocks that attend in turn within rectangles and across channels, each beside a depthwise convolution.
#include <cmath>

#include "graph/architectures/architecture.h"
#include "graph/architectures/shared/attention_heads.h"
#include "graph/architectures/shared/swin_parts.h"

namespace kakudai::checkpoint {
namespace {

constexpr float kDatEpsilon = 1e-5F;

std::string datBlock(int group, int block) { return nth(nth("layers", group) + ".blocks", block); }

// The convolution `index` of a sequence, with the batch norm after it folded in.
Filter withBatchNorm(Weights& weights, const std::string& sequence, int index) {
  Filter filter = weights.filter(nth(sequence, index));
  const auto numbers = [&](const char* name) {
    return weights.values(nth(sequence, index + 1) + name, filter.outputs);
  };
  const auto gamma = numbers(".weight");
  const auto beta = numbers(".bias");
  const auto mean = numbers(".running_mean");
  const auto variance = numbers(".running_var");
  const std::size_t each = filter.weights.size() / filter.outputs;
  for (int output = 0; output < filter.outputs; ++output) {
    const float factor = gamma[output] / std::sqrt(variance[output] + kDatEpsilon);
    for (float& weight : std::span(filter.weights).subspan(output * each, each)) weight *= factor;
    filter.bias[output] = (filter.bias[output] - mean[output]) * factor + beta[output];
  }
  return filter;
}

// Applies a linear layer to each run of its inputs.
std::vector<float> applyLinear(const Filter& layer, const std::vector<float>& rows) {
  std::vector<float> results;
  for (std::size_t start = 0; start + layer.inputs <= rows.size(); start += layer.inputs) {
    for (int output = 0; output < layer.outputs; ++output) {
      float sum = layer.bias[output];
      for (int input = 0; input < layer.inputs; ++input)
        sum += layer.weights[output * layer.inputs + input] * rows[start + input];
      results.push_back(sum);
    }
  }
  return results;
}

void normaliseAndRectify(Weights& weights, const std::string& layer, int width, std::vector<float>& rows) {
  const auto gamma = weights.values(layer + ".weight", width);
  const auto beta = weights.values(layer + ".bias", width);
  const auto count = static_cast<float>(width);
  for (std::size_t start = 0; start + width <= rows.size(); start += width) {
    const std::span row = std::span(rows).subspan(start, width);
    float mean = 0;
    float variance = kDatEpsilon;
    for (const float value : row) mean += value / count;
    for (const float value : row) variance += (value - mean) * (value - mean) / count;
    for (int index = 0; index < width; ++index)
      row[index] = std::max((row[index] - mean) / std::sqrt(variance) * gamma[index] + beta[index], 0.0F);
  }
}

// A small network gives the position biases from the distances, so it is run here, once.
SpatialAttention rectangles(Weights& weights, const std::string& layer, bool shifts) {
  std::vector<float> rows = weights.values(layer + ".rpe_biases");
  if (rows.size() < 2) throw unknownVariant("its windows have no size");
  const auto axisOf = [&](float farthest) {
    const int side = checkedSize(farthest + 1, 1, bounds::multiple, "a window's side");
    return SpatialAttention::Axis{side, shifts ? (side - side / 2) % side : 0};
  };
  SpatialAttention attention{.down = axisOf(rows[rows.size() - 2]), .across = axisOf(rows.back())};
  rows = applyLinear(weights.linear(layer + ".pos.pos_proj"), rows);
  for (const char* stage : {".pos.pos1", ".pos.pos2", ".pos.pos3"}) {
    const Filter linear = weights.linear(layer + stage + ".2");
    normaliseAndRectify(weights, layer + stage + ".0", linear.inputs, rows);
    rows = applyLinear(linear, rows);
    attention.heads = linear.outputs;
  }
  if (std::cmp_not_equal(rows.size(), attention.heads * attention.biasArea()))
    throw unknownVariant("its position biases do not fit its windows");
  attention.bias = swapChannels(rows, attention.biasArea(), attention.heads);
  return attention;
}

// Half of the heads have wide windows, and half have tall ones.
ValueId attendInRectangles(Assembler& net, const std::string& name, const Filter& qkv,
                           const HeadLayout& layout, bool shifts, ValueId x) {
  const int half = qkv.outputs / 6;
  std::vector<ValueId> halves;
  for (const int index : {0, 1}) {
    SpatialAttention attention = rectangles(net.weights(), nth(name + ".attns", index), shifts);
    attention.depth = layout.paddedDepth();
    Filter own = someOutputs(qkv, index * half, half);
    for (const int part : {2, 4}) appendOutputs(own, someOutputs(qkv, (part + index) * half, half));
    halves.push_back(net.add(std::move(attention), {net.convolve(layout.forAttention(std::move(own)), x)}));
  }
  return net.add(Concat{}, halves);
}

ValueId interaction(Assembler& net, const std::string& sequence, int first, const HeadLayout& layout,
                    ValueId x) {
  x = net.convolve(layout.padInputs(withBatchNorm(net.weights(), sequence, first)), x);
  Filter last = net.weights().filter(nth(sequence, first + 3));
  if (last.outputs > 1) last = layout.padOutputs(std::move(last));
  x = net.convolve(std::move(last), net.activate(Activation::Kind::Gelu, x));
  return net.activate(Activation::Kind::Sigmoid, x);
}

ValueId datAttention(Assembler& net, int group, int block, ValueId x) {
  Weights& weights = net.weights();
  const std::string name = datBlock(group, block) + ".attn";
  const Filter qkv = weights.linear(name + ".qkv");
  const int channels = qkv.inputs;
  const bool isSpatial = block % 2 == 0;
  const std::vector<float> temperatures =
      isSpatial ? std::vector<float>() : weights.values(name + ".temperature");
  const HeadLayout layout(channels, isSpatial ? 2 * weights.matrixSize(name + ".attns.0.pos.pos3.2.weight", 0)
                                              : static_cast<int>(temperatures.size()));

  const ValueId values = net.convolve(layout.padOutputs(someOutputs(qkv, 2 * channels, channels)), x);
  ValueId attended = 0;
  if (isSpatial) {
    attended = attendInRectangles(net, name, qkv, layout, block % 4 == (group % 2 == 0 ? 2 : 0), x);
  } else {
    const ValueId pairs = net.convolve(layout.padOutputs(someOutputs(qkv, 0, 2 * channels)), x);
    const ValueId shares = net.add(ChannelShares{layout.acrossChannels(1, temperatures)}, {pairs});
    attended = net.add(ChannelMix{layout.paddedDepth()}, {values, shares});
  }
  const DepthwiseConvolution depthwise{layout.padOutputs(withBatchNorm(weights, name + ".dwconv", 0))};
  const ValueId convolved = net.activate(Activation::Kind::Gelu, net.add(depthwise, {values}));

  // Each branch is weighted by the other: one for each channel, and one for each pixel.
  const ValueId averaged = isSpatial ? convolved : attended;
  const ValueId other = isSpatial ? attended : convolved;
  const ValueId byChannel =
      interaction(net, name + ".channel_interaction", 1, layout, net.add(GlobalAverage{}, {averaged}));
  const ValueId byPixel = interaction(net, name + ".spatial_interaction", 0, layout, other);
  const ValueId gated = net.product(other, byChannel);
  x = net.sum(gated, net.product(averaged, byPixel));
  return net.convolve(layout.padInputs(weights.linear(name + ".proj")), x);
}

// Half of the hidden channels are a gate for the other half.
ValueId gatedPerceptron(Assembler& net, const std::string& name, ValueId x) {
  const Filter wide = net.weights().linear(name + ".fc1");
  const auto half = [&](int index) {
    const int count = wide.outputs / 2;
    return net.activate(Activation::Kind::Gelu, net.convolve(someOutputs(wide, index * count, count), x));
  };
  const ValueId normal = swinNorm(net, name + ".sg.norm", half(1));
  const ValueId gate = net.add(DepthwiseConvolution{net.weights().filter(name + ".sg.conv")}, {normal});
  return net.convolve(net.weights().linear(name + ".fc2"), net.product(half(0), gate));
}

bool detectDat(const Weights& weights) {
  return weights.has("before_RG.1.weight") && weights.has(datBlock(0, 0) + ".attn.attns.0.rpe_biases");
}

BuiltNetwork buildDat(Weights& weights, const NodeSink& sink) {
  // These follow from the windows' size.
  for (const char* ending : {".attn_mask_0", ".attn_mask_1", ".relative_position_index"})
    weights.ignoreAll(ending);
  const int channels = weights.inputsOf("conv_first");
  Assembler net(weights, sink, channels);
  const ValueId features = net.convolve("conv_first", shiftByMean(net, -1, net.input()));
  ValueId x = swinNorm(net, "before_RG.1", features);
  for (int group = 0; weights.has(datBlock(group, 0) + ".norm1.weight"); ++group) {
    const ValueId start = x;
    for (int block = 0; weights.has(datBlock(group, block) + ".norm1.weight"); ++block) {
      const std::string name = datBlock(group, block);
      x = net.sum(datAttention(net, group, block, swinNorm(net, name + ".norm1", x)), x);
      x = net.sum(gatedPerceptron(net, name + ".ffn", swinNorm(net, name + ".norm2", x)), x);
    }
    x = net.sum(closeGroup(net, nth("layers", group) + ".conv", x), start);
  }
  x = net.sum(closeGroup(net, "conv_after_body", swinNorm(net, "norm", x)), features);
  x = weights.has("conv_last.weight") ? net.convolve("conv_last", shuffleFeatures(net, x))
                                      : net.shuffleTo(channels, net.convolve("upsample.0", x));
  x = shiftByMean(net, 1, x);
  return {net.finish(x), 1, Filling::None};
}

}  // namespace

Architecture dat() { return {"DAT", detectDat, buildDat}; }

}  // namespace kakudai::checkpoint
