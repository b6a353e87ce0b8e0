// RealPLKSR: blocks that give a part of their channels to a large kernel, and a pixel shuffle or DySample.
#include "graph/architectures/architecture.h"
#include "graph/architectures/shared/dysample.h"

namespace kakudai::checkpoint {
namespace {

// It is in no tensor, and every training program uses this.
constexpr int kPlksrNormGroups = 4;
constexpr float kPlksrGroupEpsilon = 1e-5F;
constexpr float kPlksrLayerEpsilon = 1e-6F;

ValueId largeKernelBlock(Assembler& net, const std::string& name, ValueId input) {
  Weights& weights = net.weights();
  const bool hasLayerNorm = weights.has(name + ".layer_norm.weight");
  ValueId x = hasLayerNorm ? net.layerNorm(name + ".layer_norm", kPlksrLayerEpsilon, input) : input;
  x = net.activate(Activation::Kind::Mish, net.convolve(name + ".channel_mixer.0", x));
  const Filter mixer = weights.filter(name + ".channel_mixer.2");
  const int part = weights.inputsOf(name + ".lk.conv");
  const ValueId large = net.convolve(name + ".lk.conv", net.convolve(someOutputs(mixer, 0, part), x));
  const int rest = mixer.outputs - part;
  x = rest == 0 ? large : net.add(Concat{}, {large, net.convolve(someOutputs(mixer, part, rest), x)});
  if (weights.has(name + ".attn.f.0.weight"))
    x = net.product(x, net.activate(Activation::Kind::Sigmoid, net.convolve(name + ".attn.f.0", x)));
  x = net.convolve(name + ".refine", x);
  return net.sum(hasLayerNorm ? x : net.groupNorm(name + ".norm", kPlksrNormGroups, kPlksrGroupEpsilon, x),
                 input);
}

bool detectRealPlksr(const Weights& weights) {
  return weights.has("feats.1.channel_mixer.0.weight") && weights.has("feats.1.lk.conv.weight");
}

BuiltNetwork buildRealPlksr(Weights& weights, const NodeSink& sink) {
  const int channels = weights.inputsOf("feats.0");
  Assembler net(weights, sink, channels);
  ValueId x = net.convolve("feats.0", net.input());
  int index = 1;
  for (; weights.has(nth("feats", index) + ".refine.weight"); ++index)
    x = largeKernelBlock(net, nth("feats", index), x);
  // A dropout, which has no weights, lies before the last convolution.
  x = net.convolve(nth("feats", index + 1), x);
  const int scale = shuffleFactor(net.channelsOf(x), channels);
  x = net.sum(x, net.repeatChannels(scale * scale, net.input()));
  x = isDySample(weights, "to_img") ? dySample(net, "to_img", scale % 2 == 0 ? 4 : channels, x)
                                    : net.shuffleTo(channels, x);
  return {net.finish(x)};
}

}  // namespace

Architecture realPlksr() { return {"RealPLKSR", detectRealPlksr, buildRealPlksr}; }

}  // namespace kakudai::checkpoint
