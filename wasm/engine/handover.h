#pragma once

#include "engine/arena.h"
#include "engine/plan.h"

namespace kakudai {

// Adds the copying of what the schedule takes from neighbouring tiles and leaves for them.
void planHandover(const Network& network, Plan& plan);

// Makes room in an inference's handovers.
void openHandovers(const Plan& plan, const Inference& inference);

void copyStrip(const Strip& strip, const Arena& arena, const Inference& inference);

}  // namespace kakudai
