#pragma once

#include "engine/layers/layer.h"

// Copies values between an inference and the arena. `offset` counts floats in its `gates` or its `output`.
namespace kakudai {

Stages loadGate(ValueId gate, int offset);
Stages storeOutput(const Operand& operand, Rect part, int offset);

}  // namespace kakudai
