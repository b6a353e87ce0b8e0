#include "engine/plan.h"

#include <algorithm>
#include <limits>
#include <new>
#include <utility>

#include "engine/handover.h"
#include "engine/transfers.h"
#include "kernels/simd.h"

namespace kakudai {
namespace {

Stages stagesFor(const Instruction& instruction, const Network& network, const Layers& layers,
                 const Schedule& schedule) {
  const ValueId result = network.fused.steps[instruction.step].result;
  switch (instruction.kind) {
    case Instruction::Kind::LoadGate:
      return loadGate(result, instruction.gateOffset);
    case Instruction::Kind::StoreGate:
      return storeOutput({result}, {0, 0, 1, 1}, instruction.gateOffset);
    case Instruction::Kind::StoreOutput:
      return storeOutput(network.fused.output, schedule.tile.wanted(), 0);
    case Instruction::Kind::Compute:
      break;
  }
  return layers[instruction.step]->makeStages(schedule);
}

// Sizes the buffers beside the arena, and weighs each stage by its multiply-adds.
void measureStages(Plan& plan) {
  double work = 0;
  for (PlannedStage& planned : plan.stages) {
    const StageNeeds needs = planned.stage->needs();
    plan.needs.scratchFloats = std::max(plan.needs.scratchFloats, needs.scratchFloats);
    plan.needs.sharedFloats = std::max(plan.needs.sharedFloats, needs.sharedFloats);
    plan.needs.cells = std::max(plan.needs.cells, needs.cells);
    work += 1 + needs.multiplyAdds;
    planned.progress = work;
  }
  for (PlannedStage& planned : plan.stages) planned.progress /= work;
}

}  // namespace

Plan makePlan(const Network& network, const Layers& layers, const TileShape& tile) {
  Plan plan{makeSchedule(network, tile, {kLanes, kLineFloats})};
  // Offsets are 32-bit in WebAssembly, so a larger arena could never be allocated.
  if (plan.schedule.arena.size > std::numeric_limits<std::int32_t>::max() / std::int64_t{sizeof(float)}) {
    throw std::bad_alloc();
  }
  for (const Instruction& instruction : plan.schedule.instructions) {
    plan.firstStages.push_back(plan.stages.size());
    for (auto& stage : stagesFor(instruction, network, layers, plan.schedule)) {
      plan.stages.push_back({std::move(stage)});
    }
  }
  plan.fields = traceReceptiveFields(network, plan.schedule.shapes);
  planHandover(network, plan);
  measureStages(plan);
  return plan;
}

}  // namespace kakudai
