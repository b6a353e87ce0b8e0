// OmniSR: blocks that attend across pixels and across channels, first in windows and then in a grid over the
// whole map. Each group ends in a gate for each pixel.
#include <cmath>

#include "graph/architectures/architecture.h"
#include "graph/architectures/shared/attention_heads.h"

namespace kakudai::checkpoint {
namespace {

// These are in no tensor. The side is, unless the network has no position biases.
constexpr int kOmniHeads = 4;
constexpr int kOmniUsualSide = 8;
constexpr float kOmniTokenEpsilon = 1e-5F;
constexpr float kOmniMapEpsilon = 1e-6F;

enum class OmniScope : std::uint8_t { Window, Grid };

std::string omniPart(int group, int index) {
  return nth(nth("residual_layer", group) + ".residual_layer", index);
}

int omniSide(const Weights& weights) {
  const std::string table = omniPart(0, 0) + ".layer.2.fn.rel_pos_bias.weight";
  if (!weights.has(table)) return kOmniUsualSide;
  return (static_cast<int>(std::lround(std::sqrt(weights.matrixSize(table, 0)))) + 1) / 2;
}

ValueId invertedBottleneck(Assembler& net, const std::string& name, ValueId input) {
  Weights& weights = net.weights();
  ValueId x = net.activate(Activation::Kind::Gelu, net.convolve(name + ".0", input));
  x = net.activate(Activation::Kind::Gelu, net.add(DepthwiseConvolution{weights.filter(name + ".2")}, {x}));
  ValueId gate = net.convolve(weights.linear(name + ".4.gate.1"), net.add(GlobalAverage{}, {x}));
  gate = net.convolve(weights.linear(name + ".4.gate.3"), net.activate(Activation::Kind::Swish, gate));
  return net.sum(net.convolve(name + ".5", net.product(x, net.activate(Activation::Kind::Sigmoid, gate))),
                 input);
}

ValueId acrossPixels(Assembler& net, const std::string& name, OmniScope scope, ValueId input) {
  Weights& weights = net.weights();
  const int side = omniSide(weights);
  const HeadLayout layout(net.channelsOf(input), kOmniHeads);
  SpatialAttention attention{kOmniHeads, layout.paddedDepth(), {side}, {side}};
  const std::string table = name + ".fn.rel_pos_bias.weight";
  attention.bias.resize(kOmniHeads * attention.biasArea());
  if (weights.has(table))
    attention.bias = swapChannels(weights.values(table, kOmniHeads * attention.biasArea()),
                                  attention.biasArea(), kOmniHeads);

  ValueId x = net.layerNorm(name + ".norm", kOmniTokenEpsilon, input);
  if (scope == OmniScope::Grid) x = net.add(GridShuffle{side}, {x});
  x = net.add(std::move(attention),
              {net.convolve(layout.forAttention(weights.linear(name + ".fn.to_qkv")), x)});
  if (scope == OmniScope::Grid) x = net.add(GridShuffle{side, true}, {x});
  return net.sum(net.convolve(layout.padInputs(weights.linear(name + ".fn.to_out.0")), x), input);
}

ValueId acrossChannels(Assembler& net, const std::string& name, OmniScope scope, ValueId input) {
  Weights& weights = net.weights();
  const int channels = net.channelsOf(input);
  const HeadLayout layout(channels, kOmniHeads);
  const ChannelHeads heads =
      layout.acrossChannels(omniSide(weights), weights.values(name + ".fn.temperature"));
  const Filter pointwise = weights.filter(name + ".fn.qkv");
  const Filter depthwise = weights.filter(name + ".fn.qkv_dwconv");
  ValueId x = net.layerNorm(name + ".norm", kOmniMapEpsilon, input);
  // So many of query, key and value, from the first on.
  const auto parts = [&](int first, int count) {
    const auto own = [&](const Filter& all) {
      return layout.padOutputs(someOutputs(all, first * channels, count * channels));
    };
    return net.add(DepthwiseConvolution{own(depthwise)}, {net.convolve(own(pointwise), x)});
  };
  if (scope == OmniScope::Window) {
    x = net.add(WindowChannelAttention{heads}, {parts(0, 3)});
  } else {
    const ValueId shares = net.add(ChannelShares{heads}, {parts(0, 2)});
    x = net.add(ChannelMix{heads.depth, heads.side}, {parts(2, 1), shares});
  }
  return net.sum(net.convolve(layout.padInputs(weights.filter(name + ".fn.project_out")), x), input);
}

ValueId gatedFeedForward(Assembler& net, const std::string& name, ValueId input) {
  const Filter pointwise = net.weights().filter(name + ".fn.project_in");
  const Filter depthwise = net.weights().filter(name + ".fn.dwconv");
  const ValueId x = net.layerNorm(name + ".norm", kOmniMapEpsilon, input);
  const auto half = [&](int index) {
    const auto own = [&](const Filter& all) {
      return someOutputs(all, index * all.outputs / 2, all.outputs / 2);
    };
    return net.add(DepthwiseConvolution{own(depthwise)}, {net.convolve(own(pointwise), x)});
  };
  const ValueId gate = net.activate(Activation::Kind::Gelu, half(0));
  return net.sum(net.convolve(name + ".fn.project_out", net.product(gate, half(1))), input);
}

ValueId omniBlock(Assembler& net, const std::string& layers, ValueId x) {
  x = invertedBottleneck(net, layers + ".0.fn", x);
  for (const auto& [first, scope] : {std::pair{2, OmniScope::Window}, {8, OmniScope::Grid}}) {
    x = gatedFeedForward(net, nth(layers, first + 2), acrossPixels(net, nth(layers, first), scope, x));
    x = gatedFeedForward(net, nth(layers, first + 4), acrossChannels(net, nth(layers, first + 3), scope, x));
  }
  return x;
}

ValueId enhancedSpatialAttention(Assembler& net, const std::string& name, ValueId x) {
  const ValueId narrow = net.convolve(name + ".conv1", x);
  Filter halving = net.weights().filter(name + ".conv2");
  halving.stride = 2;
  halving.pad = 0;
  const ValueId coarse =
      net.convolve(name + ".conv3", net.add(MaxPool{7, 3}, {net.convolve(std::move(halving), narrow)}));
  const ValueId spread = net.add(ResizeLike{}, {narrow, coarse});
  const ValueId both = net.sum(net.convolve(name + ".conv_f", narrow), spread);
  return net.product(x, net.activate(Activation::Kind::Sigmoid, net.convolve(name + ".conv4", both)));
}

bool detectOmniSr(const Weights& weights) {
  return weights.has(omniPart(0, 0) + ".layer.0.fn.0.weight") && weights.has("up.0.weight");
}

BuiltNetwork buildOmniSr(Weights& weights, const NodeSink& sink) {
  // A profiler left these in the original's files.
  for (const char* ending : {"total_ops", "total_params"}) weights.ignoreAll(ending);
  const int channels = weights.inputsOf("input");
  Assembler net(weights, sink, channels);
  const ValueId features = net.convolve("input", net.input());
  ValueId x = features;
  for (int group = 0; weights.has(omniPart(group, 0) + ".layer.0.fn.0.weight"); ++group) {
    const ValueId start = x;
    int index = 0;
    for (; weights.has(omniPart(group, index) + ".layer.0.fn.0.weight"); ++index)
      x = omniBlock(net, omniPart(group, index) + ".layer", x);
    x = net.sum(net.convolve(omniPart(group, index), x), start);
    x = enhancedSpatialAttention(net, nth("residual_layer", group) + ".esa", x);
  }
  x = net.shuffleTo(channels, net.convolve("up.0", net.sum(net.convolve("output", x), features)));
  return {net.finish(x), 1, Filling::Black};
}

}  // namespace

Architecture omniSr() { return {"OmniSR", detectOmniSr, buildOmniSr}; }

}  // namespace kakudai::checkpoint
