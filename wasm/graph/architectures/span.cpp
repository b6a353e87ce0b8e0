// SPAN: six blocks whose attention has no weights of its own, and a pixel shuffle.
#include "graph/architectures/architecture.h"
#include "graph/architectures/shared/assembler.h"

namespace kakudai::checkpoint {
namespace {

constexpr int kSpanBlocks = 6;

// The one filter that does what two do in a row, of which at least one is 1×1.
Filter chainFilters(const Filter& first, const Filter& second) {
  if (second.inputs != first.outputs || std::min(first.kernel, second.kernel) != 1)
    throw unknownVariant("its branches have other shapes");
  const int kernel = std::max(first.kernel, second.kernel);
  const int area = kernel * kernel;
  if (1.0 * second.outputs * first.inputs * area > bounds::weights)
    throw UnsupportedModel("it has too many weights");
  const auto weightOf = [](const Filter& filter, int output, int input, int tap) {
    const int taps = filter.kernel * filter.kernel;
    return double{filter.weights[(output * filter.inputs + input) * taps + (taps == 1 ? 0 : tap)]};
  };
  Filter both{first.inputs, second.outputs, kernel, 1, kernel / 2};
  for (int output = 0; output < second.outputs; ++output) {
    for (int place = 0; place < first.inputs * area; ++place) {
      const int tap = place % area;
      double weight = 0;
      for (int middle = 0; middle < first.outputs; ++middle)
        weight += weightOf(second, output, middle, tap) * weightOf(first, middle, place / area, tap);
      both.weights.push_back(static_cast<float>(weight));
    }
    double bias = second.bias[output];
    for (int middle = 0; middle < first.outputs; ++middle) {
      for (int tap = 0; tap < second.kernel * second.kernel; ++tap)
        bias += weightOf(second, output, middle, tap) * first.bias[middle];
    }
    both.bias.push_back(static_cast<float>(bias));
  }
  return both;
}

// A 3×3 convolution is trained as three in a row, beside a 1×1 one. The file has them folded too, as
// `eval_conv`, but that may be from an earlier step of the training.
Filter foldBranches(Weights& weights, const std::string& layer) {
  weights.ignore(layer + ".eval_conv.weight");
  weights.ignore(layer + ".eval_conv.bias");
  Filter folded = weights.filter(layer + ".conv.0");
  for (const char* next : {".conv.1", ".conv.2"}) folded = chainFilters(folded, weights.filter(layer + next));
  const Filter skip = weights.filter(layer + ".sk");
  if (skip.kernel != 1 || skip.inputs != folded.inputs || skip.outputs != folded.outputs)
    throw unknownVariant("its branches have other shapes");
  const int area = folded.kernel * folded.kernel;
  for (std::size_t pair = 0; pair < skip.weights.size(); ++pair)
    folded.weights[pair * area + area / 2] += skip.weights[pair];
  for (int output = 0; output < skip.outputs; ++output) folded.bias[output] += skip.bias[output];
  return folded;
}

bool detectSpan(const Weights& weights) {
  return weights.has("conv_1.sk.weight") && weights.has("block_1.c1_r.sk.weight") &&
         weights.has("conv_cat.weight");
}

BuiltNetwork buildSpan(Weights& weights, const NodeSink& sink) {
  using Kind = Activation::Kind;
  const int channels = weights.inputsOf("conv_1.sk");
  Assembler net(weights, sink, channels);
  const auto convolve = [&](const std::string& layer, ValueId x) {
    return net.convolve(foldBranches(weights, layer), x);
  };
  ValueId x = net.input();
  // The mean and the range are in no tensor. These are the ones that every training program uses.
  if (!weights.has("no_norm"))
    x = net.times(255, net.combine(Binary::Kind::Subtract, x, {kUsualMean.begin(), kUsualMean.end()}));
  weights.ignore("no_norm");

  const ValueId features = x = convolve("conv_1", x);
  ValueId afterFirstBlock = 0;
  ValueId inLastBlock = 0;
  for (int block = 1; block <= kSpanBlocks; ++block) {
    const std::string name = "block_" + std::to_string(block);
    // PyTorch activates this map in place, so it is the activated one that is joined below.
    inLastBlock = net.activate(Kind::Swish, convolve(name + ".c1_r", x));
    const ValueId middle = net.activate(Kind::Swish, convolve(name + ".c2_r", inLastBlock));
    const ValueId result = convolve(name + ".c3_r", middle);
    const ValueId attention = net.plus(-0.5F, net.activate(Kind::Sigmoid, result));
    x = net.product(net.sum(result, x), attention);
    if (block == 1) afterFirstBlock = x;
  }
  x = net.add(Concat{}, {features, convolve("conv_2", x), afterFirstBlock, inLastBlock});
  x = net.shuffleTo(channels, net.convolve("upsampler.0", net.convolve("conv_cat", x)));
  return {net.finish(x)};
}

}  // namespace

Architecture span() { return {"SPAN", detectSpan, buildSpan}; }

}  // namespace kakudai::checkpoint
