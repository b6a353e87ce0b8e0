// Networks with inferences and the naive operators' results, bound into a core for
// tests/node/gpu-kernels.test.ts.
#include "bindings/glue.h"
#include "graph/measure.h"
#include "inference.h"
#include "random_graphs.h"
#include "schedule/network.h"

namespace kakudai {
namespace {

class GpuCase {
 public:
  GpuCase(const std::string& family, int seed) : dice_(seed) {
    if (family == "convolution") convolution(seed);
    if (family == "wide") wide(seed);
    if (family == "flat row") row(randomUpscaler(dice_), 12, true);
    if (family == "operator") oneOperator(seed);
    if (family == "offsets") offsets(seed);
    if (family == "any window") anyWindow(seed);
    if (family == "channels") acrossChannels(seed);
    if (family == "whole map") wholeMap(seed);
    if (family == "attention") attention(seed, 0.4F);
    if (family == "steep attention") attention(seed, 12);
    if (family == "graph") randomGraph();
    if (family == "sample") sample();
    if (family == "row") row(randomUpscaler(dice_), 12);
    if (family == "swin row") row(smallSwin(dice_), 48);
  }

  [[nodiscard]] std::shared_ptr<Network> network() const { return network_; }
  [[nodiscard]] int count() const { return static_cast<int>(inferences_.size()); }
  Inference* inference(int index) { return &inferences_[index]; }

  // The worst, as a share of the largest value in any layer, for each step that rounds its result.
  [[nodiscard]] double error() const {
    double most = 0;
    for (std::size_t tile = 0; tile < inferences_.size(); ++tile) {
      for (std::size_t index = 0; index < expected_[tile].size(); ++index) {
        const double gap = std::abs(inferences_[tile].output.at(index) - expected_[tile][index]);
        most = std::isnan(gap) ? INFINITY : std::max(most, gap);
      }
    }
    return most / largest_ / static_cast<double>(network_->fused.steps.size());
  }

 private:
  std::vector<naive::Tensor> start(const Graph& graph, Geometry geometry, const naive::Tensor& input) {
    geometry.gateChannels = 0;
    for (const Gate& gate : findGates(graph)) geometry.gateChannels += gate.channels;
    network_ = std::make_shared<Network>(graph, geometry);
    std::vector<naive::Tensor> values = naive::run(graph, input);
    for (const naive::Tensor& tensor : values) {
      for (const double value : tensor.values) largest_ = std::max(largest_, std::abs(value));
    }
    return values;
  }

  Inference& add(const naive::Tensor& input, GateMode mode, Rect wanted,
                 const std::vector<double>& expected) {
    expected_.push_back(expected);
    return inferences_.emplace_back(Inference{.gateMode = mode,
                                              .batch = input.batch,
                                              .channels = input.shape.channels,
                                              .size = {input.shape.width, input.shape.height},
                                              .input = {input.values.begin(), input.values.end()},
                                              .wanted = wanted,
                                              .output = std::vector<float>(expected.size(), NAN)});
  }

  void whole(const Graph& graph, const naive::Tensor& input) {
    const naive::Tensor result = start(graph, {}, input).back();
    add(input, GateMode::Live, {0, 0, result.shape.width, result.shape.height}, result.values);
  }

  // Consecutive seeds meet every remainder of the channels, a block's rows and a workgroup's threads.
  void convolution(int seed) {
    constexpr int kFilters[][2] = {{3, 1}, {1, 1}, {2, 2}, {3, 1}, {5, 1}, {3, 2}, {4, 2}};
    const auto [kernel, stride] = kFilters[seed % 7];
    const int inputs = 1 + seed % 9;
    const int outputs = 1 + seed % 23;
    const int shuffle = stride == 1 ? 1 + seed / 7 % 3 : 1;
    const Filter filter =
        dice_.filter(inputs, outputs * shuffle * shuffle, kernel, stride, dice_.between(0, kernel / 2));
    Sketch sketch(inputs);
    const auto branch = [&] {
      const ValueId input = seed % 5 == 0 ? sketch.add(Binary{Binary::Kind::Multiply},
                                                       {0, sketch.add(Constant{dice_.numbers(inputs)}, {})})
                                          : 0;
      sketch.add(kernel == 4 ? Operation(Deconvolution{filter}) : Convolution{filter}, {input});
      return shuffle > 1 ? sketch.then(PixelShuffle{shuffle}) : sketch.last();
    };
    const int ending = seed / 3 % 4;
    const ValueId skip = branch();
    if (ending > 1) branch();
    if (ending == 2) sketch.add(Binary{Binary::Kind::Add}, {skip, sketch.last()});
    if (ending > 0) sketch.then(Activation{Activation::Kind::Leaky, dice_.numbers(outputs)});
    if (ending == 3) sketch.add(Binary{Binary::Kind::Add}, {skip, sketch.last()});
    whole(sketch.graph, dice_.tensor(1 + seed % 2, inputs, kernel + seed % 17, kernel + seed % 19));
  }

  // 3×3 filters that Winograd suits, with every padding, a Concat read in place, a shuffle and a residual
  // sum.
  void wide(int seed) {
    const int inputs = 32 + seed % 6;
    const int shuffle = seed % 4 == 3 ? 2 : 1;
    const int outputs = (32 + seed % 7) / shuffle;
    const int pad = seed % 5 == 4 ? 0 : 1;
    Sketch sketch(inputs);
    const bool joins = seed % 4 == 1;
    if (joins) sketch.add(Concat{}, {sketch.then(Convolution{dice_.filter(inputs, 8, 1)}), 0});
    Filter filter = dice_.filter(inputs + (joins ? 8 : 0), outputs * shuffle * shuffle, 3, 1, pad);
    filter.padding = static_cast<Padding>(pad * (seed % 3));
    sketch.then(Convolution{filter});
    if (shuffle > 1) sketch.then(PixelShuffle{shuffle});
    const ValueId skip = sketch.then(Activation{Activation::Kind::Leaky, dice_.numbers(outputs)});
    if (seed % 2 == 0)
      sketch.add(Binary{Binary::Kind::Add},
                 {skip, sketch.then(Convolution{dice_.filter(outputs, outputs, 3, 1, 1)})});
    whole(sketch.graph, dice_.tensor(1 + seed / 2 % 2, inputs, 3 + seed * 5 % 27, 3 + seed * 7 % 23));
  }

  void oneOperator(int seed) {
    const int factor = 2 + seed / 18 % 2;
    const int choice = seed % 18;
    const int channels = (1 + seed / 18 * 3 % 7) * (choice == 14 ? factor * factor : 1);
    Sketch sketch(channels);
    if (choice < 7) {
      sketch.then(Activation{static_cast<Activation::Kind>(choice), dice_.numbers(channels), -0.5F, 0.25F});
    } else if (choice < 11) {
      std::vector<float> constants = dice_.numbers(factor == 2 ? channels : 1);
      for (float& constant : constants) constant += 2;
      sketch.add(Binary{static_cast<Binary::Kind>(choice - 7)}, {0, sketch.add(Constant{constants}, {})});
    } else if (choice < 14) {
      sketch.then(Resize{static_cast<Resize::Kind>(choice - 11), factor});
    } else if (choice == 17) {
      const ValueId normal = sketch.then(LayerNorm{dice_.numbers(channels), dice_.numbers(channels), 0.01F});
      sketch.add(Concat{}, {0, normal, 0});
    } else {
      sketch.then(std::array<Operation, 3>{PixelShuffle{factor}, PixelUnshuffle{factor},
                                           AveragePool{factor}}[choice - 14]);
    }
    whole(sketch.graph,
          dice_.tensor(1 + seed % 2, channels, factor * dice_.between(1, 6), factor * dice_.between(1, 6)));
  }

  // With the two activations that networks of this kind have.
  void offsets(int seed) {
    const int channels = seed % 2 == 0 ? 12 : 3;
    Sketch sketch(channels);
    sketch.offsetSample(dice_, channels, {1 + seed % 3, seed % 4 == 0 ? 4 : 3}, seed < 6 ? 1 : 30);
    const ValueId mish = sketch.then(Activation{Activation::Kind::Mish});
    const ValueId positive = sketch.add(Binary{Binary::Kind::Add}, {mish, sketch.add(Constant{{1}}, {})});
    sketch.add(Activation{Activation::Kind::Root}, {positive});
    whole(sketch.graph, dice_.tensor(1 + seed / 2 % 2, channels, 1 + 2 * seed, 21));
  }

  void anyWindow(int seed) {
    const SpatialAttention op = dice_.attention(seed);
    Sketch sketch(4);
    sketch.then(Convolution{dice_.filter(4, 3 * op.heads * op.depth, 1)});
    sketch.then(op);
    const int side = op.longer().side;
    const int ragged = seed / 18;
    whole(sketch.graph, dice_.tensor(1 + seed % 2, 4, side + ragged, 2 * side - 2 * ragged));
  }

  void acrossChannels(int seed) {
    const int side = 1 + seed / 3;
    Sketch sketch(5);
    sketch.acrossChannels(dice_, 5, seed, side);
    whole(sketch.graph, dice_.tensor(1 + seed / 2 % 2, 5, 6 * side, 15 * side));
  }

  void wholeMap(int seed) {
    const int side = 1 + seed / 3;
    Sketch sketch(6);
    sketch.wholeMapGate(dice_, 6, seed, side);
    whole(sketch.graph, dice_.tensor(2, 6, 2 * side, 5 * side));
  }

  void attention(int seed, float scale) {
    const int heads = 1 + seed % 3;
    const int depth = 8 * (1 + seed / 2 % 2);
    Sketch sketch(heads * depth);
    sketch.swinBlock(dice_, heads, depth, seed % 2 == 1, scale);
    // Scores this high overflow unless their peak is taken off. Softmax ignores what is added to all of them.
    if (seed == 5) {
      for (float& bias : std::get<WindowAttention>(sketch.graph.nodes[2].operation).bias) bias += 100;
    }
    whole(sketch.graph,
          dice_.tensor(1 + seed / 4 % 2, heads * depth, 6 * dice_.between(1, 6), 6 * dice_.between(1, 3)));
  }

  void randomGraph() {
    Sketch sketch(3);
    int channels = 3;
    for (int blocks = dice_.between(1, 5); blocks > 0; --blocks) channels = addBlock(sketch, dice_, channels);
    whole(sketch.graph,
          dice_.tensor(dice_.between(1, 2), 3, 2 * dice_.between(1, 12), 2 * dice_.between(1, 40)));
  }

  void sample() {
    const Graph graph = smallUnet(dice_);
    const naive::Tensor batch = dice_.tensor(3, 3, 16, 2 * dice_.between(8, 80));
    add(batch, GateMode::Sample, {}, start(graph, {}, batch)[findGates(graph)[0].value].values);
  }

  // Tiles side by side that hand over.
  void row(const Graph& graph, int height, bool isFlat = false) {
    const Geometry geometry = measure(graph);
    if (geometry.overlap > 0) return;
    const int repeated = 2 * geometry.context;
    const Size size{repeated + 96, repeated + height};
    naive::Tensor input = dice_.tensor(1, 3, size.height, size.width);
    // Only the last column differs, so the tile before the last leaves it no halo.
    for (int index = 0; isFlat && index < std::ssize(input.values); ++index) {
      const int channel = index / (size.width * size.height);
      if (index % size.width + 1 < size.width) input.values[index] = 0.25 * (channel + 1);
    }
    const std::vector<naive::Tensor> values = start(graph, geometry, input);
    const std::vector<int> cuts = randomCuts(dice_, 96, geometry.multiple);
    const int scale = geometry.scale;
    const int margin = geometry.margin * scale;
    // Cases share a device, and must not find each other's halos.
    static int lastGrid = 0;
    const int grid = ++lastGrid;
    for (std::size_t column = 0; column + 1 < cuts.size(); ++column) {
      const int width = cuts[column + 1] - cuts[column];
      const Rect part{cuts[column], 0, width + repeated, size.height};
      const Rect wanted{margin, margin, width * scale, height * scale};
      const Rect place{margin + part.x * scale, margin, wanted.width, wanted.height};
      Inference& tile =
          add({1, {3, part.height, part.width, true}, partOf(input.values, size, part)}, GateMode::Frozen,
              wanted, partOf(values.back().values, geometry.outputFor(size), place));
      for (const Gate& gate : network_->gates)
        tile.gates.insert(tile.gates.end(), values[gate.value].values.begin(),
                          values[gate.value].values.end());
      tile.skipsFlatAreas = isFlat;
      tile.place = {.grid = grid,
                    .column = static_cast<int>(column),
                    .columns = static_cast<int>(cuts.size()) - 1,
                    .handsAcross = true};
    }
  }

  Dice dice_;
  std::shared_ptr<Network> network_;
  std::vector<Inference> inferences_;
  std::vector<std::vector<double>> expected_;
  double largest_ = 1;
};

}  // namespace

EMSCRIPTEN_BINDINGS(gpu_cases) {
  emscripten::class_<GpuCase>("GpuCase")
      .constructor<std::string, int>()
      .function("network", &GpuCase::network)
      .function("count", &GpuCase::count)
      .function("inference", &GpuCase::inference, emscripten::return_value_policy::reference())
      .function("error", &GpuCase::error);
}

}  // namespace kakudai
