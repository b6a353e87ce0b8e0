#pragma once

#include <span>

#include "engine/arena.h"
#include "engine/plan.h"

// Neighbouring tiles overlap in every layer. So that this is computed once, a tile leaves the columns that
// its right-hand neighbour will read in a buffer, and the neighbour starts each convolution after them.
namespace kakudai {

// Adds the strips and the fresh columns to the plan of one image with frozen gates.
void planHandover(const Network& network, const Layers& layers, Plan& plan);

void copyStrip(const Strip& strip, const Arena& arena, std::span<float> handover);

}  // namespace kakudai
