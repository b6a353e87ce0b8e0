#pragma once

#include <vector>

#include "graph/graph.h"

namespace kakudai {

// The shapes of a node's inputs, among those of the values before it.
std::vector<Shape> inputShapes(const Node& node, Shapes shapes);

// The shape of a node that is not the Input. It takes on trust that the node fits its inputs, which depends
// on the size of the picture.
Shape resultShape(const Node& node, Shapes inputs);

// Every value's shape for an input of this size. Throws where the graph cannot take it.
std::vector<Shape> inferShapes(const Graph& graph, int height, int width);

// An input side that is larger than any network's context, and a multiple of all common strides.
constexpr int sampleSide = 960;

// The shapes at `sampleSide`, for when only channels and proportions matter.
std::vector<Shape> sampleShapes(const Graph& graph);

}  // namespace kakudai
