#pragma once

#include <doctest/doctest.h>

#include <random>

#include "engine/engine.h"
#include "naive.h"

namespace kakudai {

// Seeded numbers that are the same with every standard library.
class Dice {
 public:
  explicit Dice(unsigned seed) : generator_(seed) {}

  int between(int low, int high) { return low + static_cast<int>(generator_() % (high - low + 1)); }
  float number() { return static_cast<float>(between(-1024, 1024)) / 1024; }

  std::vector<float> numbers(int count, float size = 1) {
    std::vector<float> values(count);
    for (float& value : values) value = number() * size;
    return values;
  }

  // Its outputs are about as large as its inputs.
  Filter filter(int inputs, int outputs, int kernel, int stride = 1, int pad = 0) {
    const int taps = inputs * kernel * kernel;
    return {inputs,
            outputs,
            kernel,
            stride,
            pad,
            numbers(outputs * taps, std::sqrt(3.0F / static_cast<float>(taps))),
            numbers(outputs, 0.5F)};
  }

  naive::Tensor tensor(int batch, int channels, int height, int width) {
    const std::vector<float> values = numbers(batch * channels * height * width);
    return {batch, {channels, height, width, true}, {values.begin(), values.end()}};
  }

 private:
  std::mt19937 generator_;
};

// A graph under construction, unchecked.
struct Sketch {
  Graph graph;

  explicit Sketch(int channels) : graph{{{Input{channels}, {}}}} {}

  ValueId add(Operation operation, std::vector<ValueId> inputs) {
    graph.nodes.push_back({std::move(operation), std::move(inputs)});
    return last();
  }
  ValueId then(Operation operation) { return add(std::move(operation), {last()}); }
  [[nodiscard]] ValueId last() const { return static_cast<ValueId>(graph.nodes.size()) - 1; }

  // Squeeze and excitation.
  ValueId gate(Dice& dice, int channels) {
    const ValueId map = last();
    then(GlobalAverage{});
    then(Convolution{dice.filter(channels, 3, 1)});
    then(Activation{Activation::Kind::Leaky, {0}});
    then(Convolution{dice.filter(3, channels, 1)});
    return add(Binary{Binary::Kind::Multiply}, {map, then(Activation{Activation::Kind::Sigmoid})});
  }
};

// Two levels of a U-net with a gate, in the manner of cunet: 2×, with a context of 5 and a multiple of 2.
inline Graph smallUnet(Dice& dice) {
  const Activation leaky{Activation::Kind::Leaky, {0.1F}};
  Sketch sketch(3);
  sketch.then(Convolution{dice.filter(3, 8, 3)});
  const ValueId skip = sketch.then(leaky);
  sketch.then(Convolution{dice.filter(8, 8, 2, 2)});
  sketch.then(Convolution{dice.filter(8, 12, 3)});
  sketch.gate(dice, 12);
  sketch.then(Deconvolution{dice.filter(12, 8, 2, 2)});
  const ValueId up = sketch.then(leaky);
  sketch.add(Binary{Binary::Kind::Add}, {sketch.add(Crop{2, 2, 2, 2}, {skip}), up});
  sketch.then(Convolution{dice.filter(8, 8, 3)});
  sketch.then(Deconvolution{dice.filter(8, 3, 4, 2, 3)});
  return sketch.graph;
}

class EngineTester {
 public:
  explicit EngineTester(const Graph& graph, int threads = 1)
      : EngineTester(graph, measuresOf(graph), threads) {}
  EngineTester(const Graph& graph, const Measures& measures, int threads = 1)
      : pool(threads), network(graph, measures, pool), engine(pool), graph_(graph) {}

  std::vector<float> run(const naive::Tensor& tensor, Gates mode = Gates::Live,
                         std::span<const float> gates = {}, std::vector<float>* handover = nullptr) {
    const Shape shape = inferShapes(graph_, tensor.shape.height, tensor.shape.width).back();
    const std::vector<float> input(tensor.values.begin(), tensor.values.end());
    std::vector<float> output(mode == Gates::Sample
                                  ? network.measures().gateChannels
                                  : tensor.batch * shape.channels * shape.height * shape.width,
                              NAN);
    engine.start(network, {mode, tensor.batch, tensor.shape.height, tensor.shape.width, input, gates, output,
                           handover});
    // The shortest slices, so that every stage is broken off and taken up again.
    while (!engine.advance(0)) {
    }
    return output;
  }

  // Winograd's transforms scale values by up to 32 each way, which costs 9 or 10 of a float's 24 bits.
  void checkAgainstNaive(const naive::Tensor& input) {
    const std::vector<naive::Tensor> expected = naive::run(graph_, input);
    double largest = 1;
    for (const naive::Tensor& tensor : expected) {
      for (const double value : tensor.values) largest = std::max(largest, std::abs(value));
    }
    CHECK(difference(run(input), expected.back().values) <= largest / (1 << 14));
  }

  // Infinite where the sizes differ or a value is not a number.
  template <typename Values>
  static double difference(const std::vector<float>& actual, const Values& expected) {
    if (actual.size() != expected.size()) return INFINITY;
    double most = 0;
    for (std::size_t index = 0; index < actual.size(); ++index) {
      const double gap = std::abs(actual[index] - expected[index]);
      most = std::isnan(gap) ? INFINITY : std::max(most, gap);
    }
    return most;
  }

  Pool pool;
  Network network;
  Engine engine;

 private:
  static Measures measuresOf(const Graph& graph) {
    Measures measures;
    for (const Gate& gate : findGates(graph)) measures.gateChannels += gate.channels;
    return measures;
  }

  Graph graph_;
};

}  // namespace kakudai
