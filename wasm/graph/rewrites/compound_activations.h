#pragma once

#include "graph/builder.h"

namespace kakudai {

// Adds arithmetic on two values, or the activation that it completes. ONNX had neither Swish nor GELU when
// today's models were exported.
ValueId addArithmetic(GraphBuilder& builder, Binary::Kind kind, ValueId left, ValueId right);

// GELU's approximation by tanh, from arithmetic and a sigmoid.
ValueId addApproximateGelu(GraphBuilder& builder, ValueId value);

}  // namespace kakudai
