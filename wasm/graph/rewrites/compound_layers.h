#pragma once

#include "graph/builder.h"

namespace kakudai {

// Adds arithmetic on two values, or the layer that it completes. Files spell out Swish and GELU, which ONNX
// long lacked, and a layer norm on a map whose channels come first.
ValueId addArithmetic(GraphBuilder& builder, Binary::Kind kind, ValueId left, ValueId right);

// Whether a value is a mean of squares over the channels, plus a positive number.
bool isVariance(const GraphBuilder& builder, ValueId value);

// GELU's approximation by tanh, from arithmetic and a sigmoid.
ValueId addApproximateGelu(GraphBuilder& builder, ValueId value);

}  // namespace kakudai
