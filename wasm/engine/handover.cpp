#include "engine/handover.h"

#include <algorithm>

#include "engine/partition.h"
#include "kernels/convolution.h"
#include "tile_limits.h"

namespace kakudai {
namespace {

static_assert(kTileWidthStep == kCell);

// Deals a part of a map out to tasks. It may start before the map does.
void addStrips(Plan& plan, std::size_t instruction, Strip strip, Rect part) {
  const int left = std::max(part.x, 0);
  if (part.right() <= left || part.bottom() <= std::max(part.y, 0)) return;
  const std::size_t channels = roundUp(plan.schedule.shapes[strip.value].channels, kLanes);
  strip.rowStride = part.width * channels;
  std::size_t& floats = (strip.down ? plan.downFloats : plan.acrossFloats)[strip.value];
  floats = std::max(floats, part.height * strip.rowStride);
  const int rows = divideUp(kFloatsPerTask, static_cast<int>(strip.rowStride));
  for (int top = std::max(part.y, 0); top < part.bottom(); top += rows) {
    strip.part = {left, top, part.right() - left, std::min(rows, part.bottom() - top)};
    strip.offset = (top - part.y) * strip.rowStride + (left - part.x) * channels;
    plan.stages[plan.firstStages[instruction]].strips.push_back(strip);
  }
}

void makeRoom(const Exchange& exchange, const std::vector<std::size_t>& floats) {
  if (!exchange.takes && !exchange.leaves) return;
  std::vector<std::vector<float>>& strips = exchange.handover->strips;
  strips.resize(floats.size());
  for (std::size_t value = 0; value < floats.size(); ++value) {
    strips[value].resize(std::max(strips[value].size(), floats[value]));
  }
}

}  // namespace

// Strips are taken beside a layer's first stage, and left beside the next real work, which adds no stage. The
// corner between the two neighbours comes from the left, so the rows of all tiles are no wider than the
// picture.
void planHandover(const Network& network, Plan& plan) {
  using Way = Strip::Way;
  const Schedule& schedule = plan.schedule;
  plan.acrossFloats.resize(schedule.shapes.size());
  plan.downFloats.resize(schedule.shapes.size());
  for (std::size_t index = 0; index + 1 < schedule.instructions.size(); ++index) {
    if (schedule.instructions[index].kind != Instruction::Kind::Compute) continue;
    const ValueId value = network.fused.steps[schedule.instructions[index].step].result;
    std::size_t next = index + 1;
    while (schedule.instructions[next].kind == Instruction::Kind::LoadGate) ++next;

    const Region& region = schedule.regions[value];
    const auto columns = [&](int first, int end) {
      return Rect{first, region.stored().y, end - first, region.stored().height};
    };
    const auto rows = [&](int first, int end) {
      return Rect{region.computed().x, first, region.computed().width, end - first};
    };
    addStrips(plan, index, {Way::Take, false, value}, columns(region.columns.start, region.columns.fresh));
    addStrips(plan, index, {Way::Take, true, value}, rows(region.rows.start, region.rows.fresh));
    addStrips(plan, next, {Way::Leave, false, value}, columns(region.columns.kept, region.columns.end));
    addStrips(plan, next, {Way::Leave, true, value}, rows(region.rows.kept, region.rows.end));
  }
}

void openHandovers(const Plan& plan, const Inference& inference) {
  makeRoom(inference.across, plan.acrossFloats);
  makeRoom(inference.down, plan.downFloats);
}

void copyStrip(const Strip& strip, const Arena& arena, const Inference& inference) {
  const FeatureMap map = arena.map(strip.value, strip.part);
  const int floats = map.width * map.pixelStride();
  float* kept = &(strip.down ? inference.down : inference.across).handover->strips[strip.value][strip.offset];
  for (int y = 0; y < map.height; ++y, kept += strip.rowStride) {
    if (strip.way == Strip::Way::Take) {
      copyVectors(kept, floats, map.at(0, y, 0));
    } else {
      copyVectors(map.at(0, y, 0), floats, kept);
    }
  }
}

}  // namespace kakudai
