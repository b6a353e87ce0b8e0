#include "schedule/receptive_field.h"

#include <algorithm>
#include <limits>
#include <numeric>

namespace kakudai {
namespace {

constexpr int kFar = std::numeric_limits<int>::max() / 2;
constexpr Reach kNothing{kFar, -kFar};
constexpr Reach kPadding{-kFar, kFar};
constexpr int kLongestPeriod = 64;

void widen(std::vector<Reach>& output, const std::vector<Reach>& input, int before, int after,
           const Window& window) {
  const auto length = static_cast<int>(input.size()) - before - after;
  for (int index = 0; index < std::ssize(output); ++index) {
    const int first = window.firstTap(index);
    Reach& reach = output[index];
    // One tap beyond either end stands for all the padding there.
    for (int tap = std::max(first, -1); tap < std::min(first + window.taps, length + 1); ++tap) {
      const Reach read = tap < 0 || tap >= length ? kPadding : input[before + tap];
      reach = {std::min(reach.first, read.first), std::max(reach.last, read.last)};
    }
  }
}

}  // namespace

std::vector<ReceptiveField> traceReceptiveFields(const Network& network, Shapes shapes) {
  std::vector<ReceptiveField> fields(shapes.size());
  for (const Step& step : network.fused.steps) {
    const Shape& shape = shapes[step.result];
    if (!shape.spatial) continue;
    ReceptiveField& field = fields[step.result];
    field.rows.assign(shape.height, kNothing);
    field.columns.assign(shape.width, kNothing);
    if (step.inputs.empty()) {
      for (int y = 0; y < shape.height; ++y) field.rows[y] = {y, y};
      for (int x = 0; x < shape.width; ++x) field.columns[x] = {x, x};
    }
    const auto include = [&](const Operand& operand, const Window& window) {
      if (!shapes[operand.value].spatial) return;
      const ReceptiveField& input = fields[operand.value];
      widen(field.rows, input.rows, operand.crop.top, operand.crop.bottom, window);
      widen(field.columns, input.columns, operand.crop.left, operand.crop.right, window);
      field.period =
          std::lcm(field.period, input.period / std::gcd(input.period, window.stride) * window.spread);
      if (field.period > kLongestPeriod) field.period = 0;
    };
    for (const Operand& input : step.inputs) include(input, step.window);
    if (step.residual) include(*step.residual, kPointwise);
  }
  return fields;
}

}  // namespace kakudai
