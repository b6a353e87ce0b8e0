#pragma once

#include <string>

#include "graph/graph.h"

namespace kakudai {

struct OnnxOptions {
  // The gates, if there are any, come from a second input, "gates", shaped [1, all their channels, 1, 1].
  bool frozenGates = false;
  // Weights and arithmetic are float16. Inputs and the output stay float32.
  bool float16 = false;
};

// An .onnx file with "input", shaped [1, channels, "height", "width"], and "output".
std::string writeOnnx(const Graph& graph, OnnxOptions options);

}  // namespace kakudai
