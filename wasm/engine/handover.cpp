#include "engine/handover.h"

#include <algorithm>
#include <limits>

#include "engine/shares.h"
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
std::vector<Overlap> findOverlaps(const Program& program, const Measures& measures, int height) {
  const int step = roundUp(sampleSide / 4, measures.multiple);
  const std::vector<Shape> narrow = inferShapes(program.graph, height, step + 2 * measures.context);
  const std::vector<Shape> wide = inferShapes(program.graph, height, 2 * step + 2 * measures.context);
  std::vector<Overlap> overlaps;
  for (const ReceptiveField& field : traceReceptiveFields(program, narrow)) {
    const std::size_t value = overlaps.size();
    const int width = 2 * narrow[value].width - wide[value].width;
    const auto last = std::find_if(field.columns.rbegin(), field.columns.rend(),
                                   [](const Reach& reach) { return reach.first >= 0; });
    overlaps.push_back({width, std::max(width - static_cast<int>(last - field.columns.rbegin()), 0)});
  }
  return overlaps;
}

// Columns are taken beside the convolution's cells, and left beside the next real work, which adds no stage.
void addStrips(Plan& plan, std::size_t convolving, int first, int end, int overlap) {
  const ValueId value = plan.stages[convolving].layer->result;
  const Shape& shape = plan.shapes[value];
  std::size_t leaving = convolving + 2;  // the flat cells are there by then
  while (plan.stages[leaving].kind == Stage::Kind::ThawGate) ++leaving;

  const int rowFloats = (end - first) * roundUp(shape.channels, kLanes);
  const int rowsPerStrip = divideUp(kFloatsPerTask, rowFloats);
  for (int top = 0; top < shape.height; top += rowsPerStrip) {
    const int rows = std::min(rowsPerStrip, shape.height - top);
    Strip strip{Strip::Way::Take, value, top, first, rows, end - first, plan.handoverFloats};
    plan.stages[convolving].strips.push_back(strip);
    strip.way = Strip::Way::Leave;
    strip.left += shape.width - overlap;
    plan.stages[leaving].strips.push_back(strip);
    plan.handoverFloats += static_cast<std::size_t>(rows) * rowFloats;
  }
}

}  // namespace

// From the end backwards, because what a layer computes decides which columns of its inputs are needed.
void planHandover(const Program& program, const Measures& measures, Plan& plan) {
  const std::vector<Overlap> overlaps = findOverlaps(program, measures, plan.shape.height);
  std::vector<int> firstRead(plan.shapes.size(), std::numeric_limits<int>::max());
  const auto read = [&](const Operand& operand, int column) {
    firstRead[operand.value] = std::min(firstRead[operand.value], operand.crop.left + std::max(column, 0));
  };
  read(program.output, measures.margin * measures.scale);

  for (std::size_t index = plan.stages.size(); index-- > 0;) {
    Stage& stage = plan.stages[index];
    const bool convolves = stage.kind == Stage::Kind::Convolve;
    if ((!convolves && stage.kind != Stage::Kind::MapRows) || !plan.shapes[stage.layer->result].spatial)
      continue;
    const Layer& layer = *stage.layer;
    const Window window = windowOf(layer, program.operationOf(layer));
    int first = firstRead[layer.result];
    if (convolves) {
      const Overlap overlap = overlaps[layer.result];
      stage.firstFresh = (overlap.valid + window.shift) / window.spread;
      const int fresh = stage.firstFresh * window.spread - window.shift;
      if (first < fresh) addStrips(plan, index, first, fresh, overlap.width);
      first = std::max(fresh, 0);
    }
    for (const Operand& input : layer.inputs) read(input, window.firstTap(first));
    if (layer.residual) read(*layer.residual, first);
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
