#include "engine/handover.h"

#include <algorithm>
#include <limits>

#include "engine/partition.h"
#include "graph/shapes.h"
#include "kernels/convolution.h"
#include "tile_limits.h"

namespace kakudai {
namespace {

static_assert(kTileWidthStep == kCell);

// A map's columns in a tile of any width.
struct Overlap {
  int width = 0;  // the first so many are the last of the left neighbour
  int valid = 0;  // of those, so many did not see that tile's right-hand padding
};

// From two sample tiles, so that all tiles agree, however narrow.
std::vector<Overlap> findOverlaps(const Network& network, int height) {
  const Geometry& geometry = network.geometry;
  const int step = roundUp(sampleSide / 4, geometry.multiple);
  const std::vector<Shape> narrow = inferShapes(network.graph, height, step + 2 * geometry.context);
  const std::vector<Shape> wide = inferShapes(network.graph, height, 2 * step + 2 * geometry.context);
  std::vector<Overlap> overlaps;
  for (const ReceptiveField& field : traceReceptiveFields(network, narrow)) {
    const std::size_t value = overlaps.size();
    const int width = 2 * narrow[value].width - wide[value].width;
    const auto last = std::find_if(field.columns.rbegin(), field.columns.rend(),
                                   [](const Reach& reach) { return reach.first >= 0; });
    overlaps.push_back({width, std::max(width - static_cast<int>(last - field.columns.rbegin()), 0)});
  }
  return overlaps;
}

// Columns are taken beside the layer's first stage, and left beside the next real work, which adds no stage.
void addStrips(Plan& plan, std::size_t instruction, ValueId value, int first, int end, int overlap) {
  const Shape& shape = plan.schedule.shapes[value];
  std::size_t next = instruction + 1;
  while (plan.schedule.instructions[next].kind == Instruction::Kind::LoadGate) ++next;

  const int rowFloats = (end - first) * roundUp(shape.channels, kLanes);
  const int rowsPerStrip = divideUp(kFloatsPerTask, rowFloats);
  for (int top = 0; top < shape.height; top += rowsPerStrip) {
    const int rows = std::min(rowsPerStrip, shape.height - top);
    Strip strip{Strip::Way::Take, value, top, first, rows, end - first, plan.handoverFloats};
    plan.stages[plan.firstStages[instruction]].strips.push_back(strip);
    strip.way = Strip::Way::Leave;
    strip.left += shape.width - overlap;
    plan.stages[plan.firstStages[next]].strips.push_back(strip);
    plan.handoverFloats += static_cast<std::size_t>(rows) * rowFloats;
  }
}

}  // namespace

// From the end backwards, because what a layer computes decides which columns of its inputs are needed.
void planHandover(const Network& network, const Layers& layers, Plan& plan) {
  const Schedule& schedule = plan.schedule;
  const std::vector<Overlap> overlaps = findOverlaps(network, schedule.tile.size.height);
  plan.handsOver = true;
  plan.firstFresh.resize(schedule.shapes.size());
  std::vector<int> firstRead(schedule.shapes.size(), std::numeric_limits<int>::max());
  const auto read = [&](const Operand& operand, int column) {
    firstRead[operand.value] = std::min(firstRead[operand.value], operand.crop.left + std::max(column, 0));
  };
  read(network.fused.output, network.geometry.margin * network.geometry.scale);

  for (std::size_t index = schedule.instructions.size(); index-- > 0;) {
    const Instruction& instruction = schedule.instructions[index];
    const Step& step = network.fused.steps[instruction.step];
    if (instruction.kind != Instruction::Kind::Compute || !schedule.shapes[step.result].spatial) continue;
    const Window window = network.nodeOf(step).window();
    int first = firstRead[step.result];
    if (layers[instruction.step]->takesHandover()) {
      const Overlap overlap = overlaps[step.result];
      plan.firstFresh[step.result] = (overlap.valid + window.shift) / window.spread;
      const int fresh = plan.firstFresh[step.result] * window.spread - window.shift;
      if (first < fresh) addStrips(plan, index, step.result, first, fresh, overlap.width);
      first = std::max(fresh, 0);
    }
    for (const Operand& input : step.inputs) read(input, window.firstTap(first));
    if (step.residual) read(*step.residual, first);
  }
}

void copyStrip(const Strip& strip, const Arena& arena, std::span<float> handover) {
  const FeatureMap map = arena.map(strip.value);
  const int floats = strip.columns * map.pixelStride();
  float* kept = &handover[strip.offset];
  for (int y = strip.top; y < strip.top + strip.rows; ++y, kept += floats) {
    float* const row = map.at(0, y, strip.left);
    if (strip.way == Strip::Way::Take) {
      copyVectors(kept, floats, row);
    } else {
      copyVectors(row, floats, kept);
    }
  }
}

}  // namespace kakudai
