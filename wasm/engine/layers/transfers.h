#pragma once

#include "engine/layers/layer.h"

// Moving tensors between an inference and the arena. Offsets are in the inference's own.
namespace kakudai {

Stages loadGate(ValueId gate, int offset);
Stages storeOutput(const Operand& operand, Rect part, int offset);

}  // namespace kakudai
