// SwinIR: groups of Swin's blocks, and one of four endings.
#include "graph/architectures/architecture.h"
#include "graph/architectures/shared/swin_parts.h"

namespace kakudai::checkpoint {
namespace {

ValueId swinIrBlocks(Assembler& net, int group, ValueId x) {
  for (int block = 0; net.weights().has(swinBlock(group, block) + ".norm1.weight"); ++block) {
    const std::string name = swinBlock(group, block);
    x = net.sum(swinAttention(net, group, block, swinNorm(net, name + ".norm1", x)), x);
    x = swinPerceptron(net, name, x);
  }
  return x;
}

// The networks for real pictures enlarge as ESRGAN does, after the first convolution of the classical ones.
ValueId enlargeFeatures(Assembler& net, ValueId x) {
  x = shuffleFeatures(net, x);
  if (!net.weights().has("conv_hr.weight")) return x;
  for (int index = 1; net.weights().has("conv_up" + std::to_string(index) + ".weight"); ++index)
    x = net.leaky({0.2F}, net.convolve("conv_up" + std::to_string(index), net.repeatPixels(2, x)));
  return net.leaky({0.2F}, net.convolve("conv_hr", x));
}

bool detectSwinIr(const Weights& weights) {
  const std::string block = swinBlock(0, 0);
  return weights.has(block + ".attn.relative_position_bias_table") &&
         weights.has(block + ".mlp.fc1.weight") && weights.has(block + ".attn.relative_position_index");
}

BuiltNetwork buildSwinIr(Weights& weights, const NodeSink& sink) {
  const bool unshuffles = weights.has("conv_first.1.weight");
  const std::string first = unshuffles ? "conv_first.1" : "conv_first";
  const int channels = unshuffles ? 3 : weights.inputsOf(first);
  // The range is in no tensor. The networks for JPEG damage work up to 255, and only they have windows of 7.
  const bool worksUpTo255 = swinWindowSide(weights) == 7;
  Assembler net(weights, sink, channels);
  ValueId input = shiftByMean(net, -1, net.input());
  if (worksUpTo255) input = net.times(255, input);
  ValueId x = input;
  if (unshuffles) x = net.add(PixelUnshuffle{shuffleFactor(weights.inputsOf(first), channels)}, {x});
  x = swinBody(net, first, swinIrBlocks, x);

  if (weights.has("conv_before_upsample.0.weight")) {
    x = net.convolve("conv_last", enlargeFeatures(net, x));
  } else if (weights.has("upsample.0.weight")) {
    x = net.shuffleTo(channels, net.convolve("upsample.0", x));
  } else {
    x = net.sum(net.convolve("conv_last", x), input);
  }
  x = shiftByMean(net, 1, worksUpTo255 ? net.times(1.0F / 255, x) : x);
  return {net.finish(x)};
}

}  // namespace

Architecture swinIr() { return {"SwinIR", detectSwinIr, buildSwinIr}; }

}  // namespace kakudai::checkpoint
