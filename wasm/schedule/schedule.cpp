#include "schedule/schedule.h"

#include <algorithm>
#include <stdexcept>

#include "graph/shapes.h"
#include "rounding.h"

namespace kakudai {
namespace {

// Where each gate starts among the frozen ones, by value; -1 for other values.
std::vector<int> gateOffsets(const Network& network) {
  std::vector<int> offsets(network.graph.nodes.size(), -1);
  int offset = 0;
  for (const Gate& gate : network.gates) {
    offsets[gate.value] = offset;
    offset += gate.channels;
  }
  return offsets;
}

// From the end backwards, so that only what the mode needs gets an instruction.
std::vector<Instruction> listInstructions(const Network& network, GateMode mode) {
  using Kind = Instruction::Kind;
  const std::vector<int> gates = gateOffsets(network);
  std::vector<bool> needed(gates.size());
  std::vector<Instruction> instructions;
  if (mode != GateMode::Sample) {
    needed[network.fused.output.value] = true;
    instructions.push_back({Kind::StoreOutput});
  }
  for (auto index = static_cast<int>(network.fused.steps.size()); index-- > 0;) {
    const Step& step = network.fused.steps[index];
    const int gate = gates[step.result];
    if (gate >= 0 && mode == GateMode::Sample) {
      needed[step.result] = true;
      instructions.push_back({Kind::StoreGate, index, gate});
    }
    if (!needed[step.result]) continue;
    if (gate >= 0 && mode == GateMode::Frozen) {
      instructions.push_back({Kind::LoadGate, index, gate});
    } else {
      instructions.push_back({Kind::Compute, index});
      for (const ValueId value : step.reads()) needed[value] = true;
    }
  }
  std::ranges::reverse(instructions);
  return instructions;
}

std::vector<Lifetime> findLifetimes(const Network& network, const Schedule& schedule, MapLayout layout) {
  std::vector<Lifetime> lifetimes(schedule.shapes.size());
  for (int time = 0; time < std::ssize(schedule.instructions); ++time) {
    const auto use = [&](ValueId value) {
      const Shape& shape = schedule.shapes[value];
      const Rect stored = schedule.regions[value].stored();
      const std::int64_t size = std::int64_t{schedule.batchOf(value)} * stored.height * stored.width *
                                roundUp(shape.channels, layout.channelMultiple);
      Lifetime& lifetime = lifetimes[value];
      if (lifetime.size == 0)
        lifetime = {(size + layout.alignment - 1) / layout.alignment * layout.alignment, time};
      lifetime.last = time;
    };
    const Instruction& instruction = schedule.instructions[time];
    const Step& step = network.fused.steps[instruction.step];
    use(instruction.kind == Instruction::Kind::StoreOutput ? network.fused.output.value : step.result);
    if (instruction.kind == Instruction::Kind::Compute) std::ranges::for_each(step.reads(), use);
  }
  return lifetimes;
}

}  // namespace

Rect Schedule::allOf(const Operand& operand) const {
  const Shape& shape = shapes[operand.value];
  const Crop& crop = operand.crop;
  return {0, 0, shape.width - crop.left - crop.right, shape.height - crop.top - crop.bottom};
}

Rect Schedule::partRead(const Operand& operand, const Window& window, Rect result) const {
  const Rect all = allOf(operand);
  const int left = std::max(window.firstTap(result.x), 0);
  const int top = std::max(window.firstTap(result.y), 0);
  return {left, top, std::min(window.firstTap(result.right() - 1) + window.taps, all.width) - left,
          std::min(window.firstTap(result.bottom() - 1) + window.taps, all.height) - top};
}

void checkTensors(const Inference& inference, const Network& network, const Schedule& schedule) {
  const auto sizeOf = [&](ValueId value, int width, int height) {
    return static_cast<std::size_t>(inference.batch) * schedule.shapes[value].channels * width * height;
  };
  const Operand& result = network.fused.output;
  const Rect wanted = inference.wanted;
  const Rect all = schedule.allOf(result);
  const std::size_t gates = network.geometry.gateChannels;
  const std::size_t output =
      inference.gateMode == GateMode::Sample ? gates : sizeOf(result.value, wanted.width, wanted.height);
  if (inference.input.size() != sizeOf(0, inference.size.width, inference.size.height) ||
      inference.output.size() != output || wanted.right() > all.width || wanted.bottom() > all.height ||
      (inference.gateMode == GateMode::Frozen && inference.gates.size() != gates)) {
    throw std::invalid_argument("The tensors do not fit the network.");
  }
}

Schedule makeSchedule(const Network& network, const TileShape& tile, MapLayout layout) {
  Schedule schedule{tile, listInstructions(network, tile.gateMode),
                    inferShapes(network.graph, tile.size.height, tile.size.width)};
  std::vector<const Step*> computed;
  for (const Instruction& instruction : schedule.instructions) {
    if (instruction.kind == Instruction::Kind::Compute)
      computed.push_back(&network.fused.steps[instruction.step]);
  }
  schedule.regions = findRegions(network, computed, schedule.shapes, tile.down, tile.across);
  schedule.arena = layOut(findLifetimes(network, schedule, layout));
  return schedule;
}

}  // namespace kakudai
