// MoSR: gated convolutional blocks beside a shallow shortcut, and one of three upsamplers.
#include "graph/architectures/architecture.h"
#include "graph/architectures/shared/dysample.h"

namespace kakudai::checkpoint {
namespace {

constexpr float kMosrEpsilon = 1e-6F;
constexpr int kMosrSampledGroups = 4;
constexpr int kMosrEnsemble = 8;

ValueId convolveWithMish(Assembler& net, const std::string& layer, ValueId x) {
  return net.activate(Activation::Kind::Mish, net.convolve(layer, x));
}

// `fc1` gives a gate, channels that pass as they are, and channels for a depthwise convolution.
ValueId gatedBlock(Assembler& net, const std::string& name, ValueId input) {
  const ValueId x = net.layerNorm(name + ".norm", kMosrEpsilon, input);
  const Filter wide = net.weights().filter(name + ".fc1");
  const Filter depthwise = net.weights().filter(name + ".conv");
  const int hidden = wide.outputs / 2;
  const int passing = hidden - depthwise.outputs;
  const ValueId gate = net.activate(Activation::Kind::Mish, net.convolve(someOutputs(wide, 0, hidden), x));
  ValueId mixed = net.convolve(someOutputs(wide, hidden + passing, depthwise.outputs), x);
  mixed = net.add(DepthwiseConvolution{depthwise}, {mixed});
  if (passing != 0) mixed = net.add(Concat{}, {net.convolve(someOutputs(wide, hidden, passing), x), mixed});
  const ValueId result = convolveWithMish(net, name + ".fc2", net.product(gate, mixed));
  return net.sum(result, net.plus(-0.5F, input));
}

// The mean of several convolutions is the convolution with their mean weights.
Filter meanOfEnsemble(const Filter& all) {
  if (all.outputs % kMosrEnsemble != 0) throw unknownVariant("its upsampler has another shape");
  const auto meanOf = [](const std::vector<float>& numbers) {
    std::vector<float> mean(numbers.size() / kMosrEnsemble);
    for (std::size_t index = 0; index < numbers.size(); ++index)
      mean[index % mean.size()] += numbers[index] / kMosrEnsemble;
    return mean;
  };
  return {all.inputs, all.outputs / kMosrEnsemble, all.kernel,      1,
          all.pad,    meanOf(all.weights),         meanOf(all.bias)};
}

ValueId upsampleMosr(Assembler& net, int channels, ValueId x) {
  Weights& weights = net.weights();
  if (isDySample(weights, "upsampler")) return dySample(net, "upsampler", kMosrSampledGroups, x);
  const Filter filter = weights.has("upsampler.in_to_k.weight")
                            ? meanOfEnsemble(weights.filter("upsampler.in_to_k"))
                            : weights.filter("upsampler.0");
  return net.shuffleTo(channels, net.convolve(filter, x));
}

bool detectMosr(const Weights& weights) {
  return weights.has("gblocks.1.fc1.weight") && weights.has("gblocks.1.conv.weight") &&
         weights.has("shortcut.conv11.weight");
}

BuiltNetwork buildMosr(Weights& weights, const NodeSink& sink) {
  const int channels = weights.inputsOf("gblocks.0");
  Assembler net(weights, sink, channels);
  ValueId x = net.convolve("gblocks.0", net.input());
  int index = 1;
  for (; weights.has(nth("gblocks", index) + ".fc1.weight"); ++index)
    x = gatedBlock(net, nth("gblocks", index), x);
  x = convolveWithMish(net, nth("gblocks", index), x);
  x = convolveWithMish(net, nth("gblocks", index + 2), x);
  x = net.convolve(nth("gblocks", index + 4), x);

  ValueId shortcut = convolveWithMish(net, "shortcut.block.0", net.input());
  shortcut = convolveWithMish(net, "shortcut.block.2", shortcut);
  shortcut = net.sum(shortcut, net.convolve("shortcut.conv11", net.input()));
  x = upsampleMosr(net, channels, net.sum(x, net.plus(-0.5F, shortcut)));
  return {net.finish(x)};
}

}  // namespace

Architecture mosr() { return {"MoSR", detectMosr, buildMosr}; }

}  // namespace kakudai::checkpoint
