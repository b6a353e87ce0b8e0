#include "engine/handover.h"

#include <algorithm>

#include "engine/partition.h"
#include "kernels/convolution.h"
#include "tile_limits.h"

namespace kakudai {
namespace {

static_assert(kTileWidthStep == kCell);

// Splits the copying of a part of a map into tasks. The part may start at a negative coordinate.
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

void HaloCache::Halo::reserve(const std::vector<std::size_t>& floats) {
  strips.resize(floats.size());
  for (std::size_t value = 0; value < floats.size(); ++value) {
    strips[value].resize(std::max(strips[value].size(), floats[value]));
  }
}

TileShape HaloCache::shapeOf(const Inference& inference) const {
  const GridPlace& place = inference.place;
  TileShape shape = TileShape::of(inference);
  shape.across.leaves = place.leavesAcross();
  shape.down.leaves = place.leavesDown();
  const auto found = grids_.find(place.grid);
  if (found == grids_.end() || place.column >= std::ssize(found->second.down)) return shape;

  const Halo& across = found->second.across;
  const Halo& down = found->second.down[place.column];
  const bool hasAcross = across.leftBy && across.leftBy->isLeftOf(place);
  const bool hasDown = down.leftBy && down.leftBy->row + 1 == place.row;
  if (hasAcross && hasDown && across.tookOther && down.tookOther) {
    shape.across.takes = shape.down.takes = true;
  } else if (hasAcross && !across.tookOther) {
    shape.across.takes = true;
  } else if (hasDown && !down.tookOther) {
    shape.down.takes = true;
  }
  return shape;
}

// Each frame of an animation has new grids. One whose last tile ran on another device never counts as
// finished, so the oldest go too.
void HaloCache::evictExcept(int grid) {
  constexpr int kNewestGrids = 16;
  std::erase_if(grids_, [&](const auto& entry) {
    return entry.first != grid && (entry.second.isFinished || entry.first + kNewestGrids < grid);
  });
}

void HaloCache::startTile(const Plan& plan, const GridPlace& place) {
  const Demand across = plan.schedule.tile.across;
  const Demand down = plan.schedule.tile.down;
  if (!across.takes && !across.leaves && !down.takes && !down.leaves) return;
  evictExcept(place.grid);
  Grid& grid = grids_[place.grid];
  grid.isFinished = place.column + 1 == place.columns && place.row + 1 == place.rows;
  grid.down.resize(place.columns);
  const auto start = [&](Halo& halo, const std::vector<std::size_t>& floats, Demand own, Demand other) {
    if (own.takes || own.leaves) halo.reserve(floats);
    halo.leftBy = own.leaves ? std::optional(place) : std::nullopt;
    halo.tookOther = other.takes;
    return &halo;
  };
  across_ = start(grid.across, plan.acrossFloats, across, down);
  down_ = start(grid.down[place.column], plan.downFloats, down, across);
}

void HaloCache::copy(const Strip& strip, const Arena& arena) const {
  const FeatureMap map = arena.map(strip.value, strip.part);
  const int floats = map.width * map.pixelStride();
  float* kept = &(strip.down ? down_ : across_)->strips[strip.value][strip.offset];
  for (int y = 0; y < map.height; ++y, kept += strip.rowStride) {
    if (strip.way == Strip::Way::Take) {
      copyVectors(kept, floats, map.at(0, y, 0));
    } else {
      copyVectors(map.at(0, y, 0), floats, kept);
    }
  }
}

}  // namespace kakudai
