#pragma once

#include <optional>

#include "graph/graph.h"
#include "graph/readers/onnx_constants.h"
#include "graph/readers/pending_pad.h"
#include "graph/shapes.h"

namespace kakudai::onnx {

// The operation for an operator that reads one map, shaped `input`, and otherwise only constants.
// It refuses every operator that it does not know.
Operation translateLayer(const NodeProto& op, Constants& constants, const Shape& input, std::int64_t opset);

std::optional<Binary::Kind> binaryKind(std::string_view type);
// An activation that treats all channels alike, and so suits any layout.
std::optional<Activation> plainActivation(const NodeProto& op, Constants& constants);
// A Gemm or MatMul with constant weights.
Convolution fullyConnected(const NodeProto& op, Constants& constants);

// The values of a constant that varies by channel at most, when it is broadcast to `rank` dimensions.
std::vector<float> channelValues(const NodeProto& op, Array array, size_t rank, std::int64_t opset);

// For a Pad that adds as much to every side.
std::optional<PendingPad> pendingPad(const NodeProto& op, Constants& constants);
Operation convolution(const NodeProto& op, Constants& constants, PendingPad pad);

}  // namespace kakudai::onnx
