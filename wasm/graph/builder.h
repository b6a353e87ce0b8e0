#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "graph/graph.h"
#include "graph/shapes.h"

namespace kakudai {

using NodeSink = std::function<void(const Node&)>;

// Drops the nodes that the output does not need.
Graph keepNeeded(Graph all, ValueId output);

// Puts a graph together from untrusted parts. Whatever it lets through, the engine can run.
class GraphBuilder {
 public:
  // The input is value 0. Its size is a sample: `shape` gives each value's shape for that size.
  explicit GraphBuilder(int channels, int height = sampleSide, int width = sampleSide);

  ValueId add(Operation operation, std::vector<ValueId> inputs);
  // Combines a value with one number for each channel, or one for all.
  ValueId combine(Binary::Kind kind, ValueId value, std::vector<float> numbers);

  [[nodiscard]] Shape shape(ValueId value) const { return shapes_[value]; }
  [[nodiscard]] const Node& node(ValueId value) const { return graph_.nodes[value]; }

  // Drops what the output does not need, and checks that the rest upscales pictures.
  Graph finish(ValueId output) &&;
  // In place of `finish`: hands over the nodes added since the last call. Their convolutions stay here
  // without weights, so that a large network is never in memory twice.
  void drain(const NodeSink& sink);

 private:
  template <Operator Op>
  void check(Op& op, Shapes inputs);
  void checkNumbers(std::vector<float>& numbers);

  Graph graph_;
  std::vector<Shape> shapes_;
  std::int64_t numberCount_ = 0;
  std::size_t drainedCount_ = 0;
};

}  // namespace kakudai
