#include "engine/plan.h"

#include <algorithm>
#include <limits>
#include <new>

namespace kakudai {
namespace {

// Where each gate starts among the frozen ones, by value; -1 for other values.
std::vector<int> gateOffsets(const Program& program) {
  std::vector<int> offsets(program.graph.nodes.size(), -1);
  int offset = 0;
  for (const Gate& gate : program.gates) {
    offsets[gate.value] = offset;
    offset += gate.channels;
  }
  return offsets;
}

void addComputation(const Program& program, const Layer& layer, std::vector<Stage>& reversed) {
  const auto add = [&](Stage::Kind kind) { reversed.push_back({kind, &layer}); };
  if (layer.filter) {
    add(Stage::Kind::Repeat);
    add(Stage::Kind::Convolve);
  } else if (std::holds_alternative<GlobalAverage>(program.operationOf(layer))) {
    add(Stage::Kind::Average);
    add(Stage::Kind::SumRows);
  } else {
    add(std::holds_alternative<Input>(program.operationOf(layer)) ? Stage::Kind::Import
                                                                  : Stage::Kind::MapRows);
  }
}

// From the end backwards, so that only what the mode needs gets a stage.
std::vector<Stage> listStages(const Program& program, Gates mode) {
  const std::vector<int> gates = gateOffsets(program);
  std::vector<bool> needed(gates.size());
  std::vector<Stage> stages;
  if (mode != Gates::Sample) {
    needed[program.output.value] = true;
    stages.push_back({Stage::Kind::Export});
  }
  for (auto layer = program.layers.rbegin(); layer != program.layers.rend(); ++layer) {
    const int gate = gates[layer->result];
    if (gate >= 0 && mode == Gates::Sample) {
      needed[layer->result] = true;
      stages.push_back({Stage::Kind::ExportGate, &*layer, gate});
    }
    if (!needed[layer->result]) continue;
    if (gate >= 0 && mode == Gates::Frozen) {
      stages.push_back({Stage::Kind::ThawGate, &*layer, gate});
    } else {
      addComputation(program, *layer, stages);
      forEachRead(*layer, [&](ValueId value) { needed[value] = true; });
    }
  }
  std::reverse(stages.begin(), stages.end());
  return stages;
}

std::int64_t floatsOf(const Plan& plan, ValueId value) {
  const Shape& shape = plan.shapes[value];
  return static_cast<std::int64_t>(plan.batchOf(value)) * shape.height * shape.width *
         roundUp(shape.channels, kLanes);
}

std::vector<Lifetime> findLifetimes(const Program& program, const Plan& plan) {
  std::vector<Lifetime> lifetimes(plan.shapes.size());
  for (int time = 0; time < std::ssize(plan.stages); ++time) {
    const auto use = [&](ValueId value) {
      Lifetime& lifetime = lifetimes[value];
      const std::int64_t lines = (floatsOf(plan, value) + kLineFloats - 1) / kLineFloats;
      if (lifetime.size == 0) lifetime = {lines * kLineFloats, time};
      lifetime.last = time;
    };
    const Stage& stage = plan.stages[time];
    use(stage.layer != nullptr ? stage.layer->result : program.output.value);
    if (stage.layer != nullptr && stage.kind != Stage::Kind::ThawGate) forEachRead(*stage.layer, use);
  }
  return lifetimes;
}

// Sizes the buffers beside the arena, and weighs each stage by its multiply-adds.
void measureStages(Plan& plan) {
  double work = 0;
  for (Stage& stage : plan.stages) {
    work += 1;
    if (stage.kind == Stage::Kind::Convolve && stage.layer->filter) {
      const PackedFilter& filter = *stage.layer->filter;
      const Shape& shape = plan.shapes[stage.layer->result];
      const auto across = [&](int length) { return divideUp(length + filter.shift, kCell * filter.spread); };
      const std::size_t cells =
          plan.batchOf(stage.layer->result) * across(shape.height) * across(shape.width);
      plan.mostCells = std::max(plan.mostCells, cells);
      plan.scratchFloats = std::max(plan.scratchFloats, filter.kernel->scratchSize(filter.shape));
      work +=
          static_cast<double>(cells) * static_cast<double>(filter.kernel->multiplyAddsPerCell(filter.shape));
    } else if (stage.kind == Stage::Kind::SumRows) {
      const ValueId input = stage.layer->inputs[0].value;
      plan.sumFloats =
          std::max<std::size_t>(plan.sumFloats, floatsOf(plan, input) / plan.shapes[input].width);
    }
    stage.progress = work;
  }
  for (Stage& stage : plan.stages) stage.progress /= work;
}

}  // namespace

Plan makePlan(const Program& program, const TileShape& shape) {
  Plan plan;
  plan.shape = shape;
  plan.stages = listStages(program, shape.mode);
  plan.shapes = inferShapes(program.graph, shape.height, shape.width);
  plan.arena = layOut(findLifetimes(program, plan));
  // Offsets are 32-bit in WebAssembly, so a larger arena could never be allocated.
  if (plan.arena.size > std::numeric_limits<std::int32_t>::max() / std::int64_t{sizeof(float)}) {
    throw std::bad_alloc();
  }
  plan.fields = traceReceptiveFields(program, plan.shapes);
  measureStages(plan);
  return plan;
}

}  // namespace kakudai
