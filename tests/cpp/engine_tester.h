#pragma once

#include <doctest/doctest.h>

#include "engine/engine.h"
#include "graph/measure.h"
#include "sketch.h"

namespace kakudai {

class EngineTester {
 public:
  explicit EngineTester(const Graph& graph, Products products = Products::Float)
      : EngineTester(graph, gatesAlone(graph), 1, products) {}
  EngineTester(const Graph& graph, const Geometry& geometry, int threads = 1,
               Products products = Products::Float)
      : pool(threads),
        packed(std::make_shared<Network>(graph, geometry), products, pool),
        engine(pool),
        graph_(graph) {}

  Inference inferenceOf(const naive::Tensor& tensor, GateMode mode = GateMode::Live,
                        std::vector<float> gates = {}) const {
    const Shape shape = inferShapes(graph_, tensor.shape.height, tensor.shape.width).back();
    const int outputs = mode == GateMode::Sample ? packed.network().geometry.gateChannels
                                                 : tensor.batch * shape.channels * shape.height * shape.width;
    return {.gateMode = mode,
            .batch = tensor.batch,
            .channels = tensor.shape.channels,
            .size = {tensor.shape.width, tensor.shape.height},
            .input = {tensor.values.begin(), tensor.values.end()},
            .gates = std::move(gates),
            .wanted = {0, 0, shape.width, shape.height},
            .output = std::vector<float>(outputs, NAN),
            .skipsFlatAreas = skipsFlatAreas};
  }

  // By default in the shortest slices, so that every stage is broken off and taken up again.
  void complete(Inference& inference, double slice = 0) {
    engine.start(packed, inference);
    while (!engine.advance(slice)) {
    }
  }

  std::vector<float> run(const naive::Tensor& tensor, GateMode mode = GateMode::Live,
                         std::vector<float> gates = {}) {
    Inference inference = inferenceOf(tensor, mode, std::move(gates));
    complete(inference);
    return inference.output;
  }

  // Winograd's transforms scale values by up to 32 each way, which costs 9 or 10 of a float's 24 bits.
  void checkAgainstNaive(const naive::Tensor& input, int bits = 14) {
    const std::vector<naive::Tensor> expected = naive::run(graph_, input);
    double largest = 1;
    for (const naive::Tensor& tensor : expected) {
      for (const double value : tensor.values) largest = std::max(largest, std::abs(value));
    }
    CHECK(difference(run(input), expected.back().values) <= largest / (1 << bits));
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
  PackedNetwork packed;
  Engine engine;
  bool skipsFlatAreas = true;

 private:
  static Geometry gatesAlone(const Graph& graph) {
    Geometry geometry;
    for (const Gate& gate : findGates(graph)) geometry.gateChannels += gate.channels;
    return geometry;
  }

  Graph graph_;
};

}  // namespace kakudai
