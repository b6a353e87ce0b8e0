// ESRGAN: blocks of three dense blocks, then nearest neighbour and a convolution for each doubling.
#include <array>

#include "graph/architectures/architecture.h"
#include "graph/architectures/shared/assembler.h"

namespace kakudai::checkpoint {
namespace {

constexpr float kEsrganSlope = 0.2F;
constexpr float kEsrganResidualScale = 0.2F;

// The names of its layers. Where one is absent, layers are numbered by their place in the network.
struct EsrganScheme {
  const char* first;
  const char* blocks;
  const char* dense;
  const char* denseEnding;
  const char* trunk = nullptr;
  const char* up = nullptr;
  const char* high = nullptr;

  [[nodiscard]] std::string denseName(int block, int index) const {
    return nth(blocks, block) + "." + dense + std::to_string(index);
  }
  [[nodiscard]] bool hasBlock(const Weights& weights, int block) const {
    return weights.has(denseName(block, 1) + ".conv1" + denseEnding + ".weight");
  }
  [[nodiscard]] std::string upName(int index) const {
    return up != nullptr ? up + std::to_string(index) : nth("model", 3 * index);
  }
};

// The original's, which ESRGAN+ shares; BSRGAN's and RealSR's; Real-ESRGAN's.
constexpr std::array kEsrganSchemes{
    EsrganScheme{"model.0", "model.1.sub", "RDB", ".0"},
    EsrganScheme{"conv_first", "RRDB_trunk", "RDB", "", "trunk_conv", "upconv", "HRconv"},
    EsrganScheme{"conv_first", "body", "rdb", "", "conv_body", "conv_up", "conv_hr"},
};

const EsrganScheme* findEsrganScheme(const Weights& weights) {
  for (const EsrganScheme& scheme : kEsrganSchemes) {
    if (scheme.hasBlock(weights, 0)) return &scheme;
  }
  return nullptr;
}

ValueId denseBlock(Assembler& net, const std::string& name, const char* ending, ValueId x) {
  const bool isPlus = net.weights().has(name + ".conv1x1.weight");
  std::vector<ValueId> maps{x};
  const auto convolveAll = [&] {
    return net.convolve(name + ".conv" + std::to_string(maps.size()) + ending,
                        maps.size() == 1 ? x : net.add(Concat{}, maps));
  };
  for (int index = 1; index <= 4; ++index) {
    ValueId grown = net.leaky({kEsrganSlope}, convolveAll());
    if (isPlus && index == 2) grown = net.sum(grown, net.convolve(name + ".conv1x1", x));
    if (isPlus && index == 4) grown = net.sum(grown, maps[2]);
    maps.push_back(grown);
  }
  return net.sum(net.times(kEsrganResidualScale, convolveAll()), x);
}

BuiltNetwork buildEsrgan(Weights& weights, const NodeSink& sink) {
  const EsrganScheme& scheme = *findEsrganScheme(weights);
  const bool isNumbered = scheme.trunk == nullptr;
  int doublings = 0;
  while (weights.has(scheme.upName(doublings + 1) + ".weight")) ++doublings;
  const std::string last = isNumbered ? nth("model", 3 * doublings + 4) : "conv_last";

  // Real-ESRGAN gets 2× and 1× from a 4× network, by folding pixels into channels first.
  const int inputs = weights.inputsOf(scheme.first);
  const int outputs = weights.outputsOf(last);
  const bool unshuffles = doublings > 0 && (inputs == 4 * outputs || inputs == 16 * outputs);
  Assembler net(weights, sink, unshuffles ? outputs : inputs);
  ValueId x = net.input();
  if (unshuffles) x = net.add(PixelUnshuffle{shuffleFactor(inputs, outputs)}, {x});

  const ValueId features = x = net.convolve(scheme.first, x);
  int block = 0;
  for (; scheme.hasBlock(weights, block); ++block) {
    const ValueId skip = x;
    for (int index = 1; index <= 3; ++index)
      x = denseBlock(net, scheme.denseName(block, index), scheme.denseEnding, x);
    x = net.sum(net.times(kEsrganResidualScale, x), skip);
  }
  x = net.sum(net.convolve(isNumbered ? nth(scheme.blocks, block) : scheme.trunk, x), features);

  for (int index = 1; index <= doublings; ++index)
    x = net.leaky({kEsrganSlope}, net.convolve(scheme.upName(index), net.repeatPixels(2, x)));
  x = net.leaky({kEsrganSlope}, net.convolve(isNumbered ? nth("model", 3 * doublings + 2) : scheme.high, x));
  x = net.convolve(last, x);
  // spandrel pads to a multiple of 4 even where 2 would do.
  return {net.finish(x), unshuffles ? 4 : 1};
}

}  // namespace

Architecture esrgan() {
  return {"ESRGAN", [](const Weights& weights) { return findEsrganScheme(weights) != nullptr; }, buildEsrgan};
}

}  // namespace kakudai::checkpoint
