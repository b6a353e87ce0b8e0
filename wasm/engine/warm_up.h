#pragma once

#include "engine/engine.h"

namespace kakudai {

// Gets the browser to optimise the kernels, and the system to map the arena, before the first real tile.
void warmUp(Engine& engine, PackedNetwork& packed);

}  // namespace kakudai
