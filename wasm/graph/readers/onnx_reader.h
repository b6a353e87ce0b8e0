#pragma once

#include <string_view>

#include "graph/graph.h"

namespace kakudai {

// Takes the contents of an .onnx file. The graph takes any size, even where the file fixes one.
// Throws BadModel, or UnsupportedModel for a network that another runtime may still run.
Graph readOnnx(std::string_view bytes);

}  // namespace kakudai
