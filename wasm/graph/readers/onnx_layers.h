#pragma once

#include "graph/graph.h"
#include "graph/readers/onnx_constants.h"
#include "graph/shapes.h"

namespace kakudai::onnx {

// The operation for an operator that reads one map, shaped `input`, and otherwise only constants.
// It refuses every operator that it does not know.
Operation translateLayer(const NodeProto& op, Constants& constants, const Shape& input, std::int64_t opset);

// The values of a constant that varies by channel at most, when it is broadcast to `rank` dimensions.
std::vector<float> channelValues(const NodeProto& op, Array array, size_t rank, std::int64_t opset);

}  // namespace kakudai::onnx
