#include "schedule/regions.h"

#include <limits>
#include <ranges>

namespace kakudai {
namespace {

constexpr int kUnread = std::numeric_limits<int>::max() / 4;

// Follows bounds on the output back to every value, along one axis.
class AxisTracer {
 public:
  struct Axis {
    int Shape::* length;
    int Crop::* before;
    int Crop::* after;
  };

  AxisTracer(const Network& network, const std::vector<const Step*>& steps, Shapes shapes, Axis axis)
      : network_(network), steps_(steps), shapes_(shapes), axis_(axis) {}

  [[nodiscard]] std::vector<Extent> trace(Demand demand) const {
    const std::vector<int> ends = endsFor(demand.end);
    const std::vector<int> resumed = demand.takes ? endsFor(demand.start) : std::vector<int>();
    const std::vector<int> starts = startsFor(demand.start, resumed);
    const std::vector<int> kept = demand.leaves ? startsFor(demand.end, ends) : ends;
    std::vector<Extent> extents(shapes_.size());
    for (const Step* step : steps_) {
      const ValueId value = step->result;
      if (!shapes_[value].spatial) continue;
      // The input comes with every tile.
      const bool passes = !step->inputs.empty();
      extents[value] = {starts[value], demand.takes && passes ? resumed[value] : starts[value],
                        passes ? kept[value] : ends[value], ends[value]};
    }
    return extents;
  }

 private:
  // Calls `read(operand, window)` for each map that a step reads.
  template <typename Read>
  void forEachMap(const Step& step, const Read& read) const {
    for (const Operand& input : step.inputs) {
      if (shapes_[input.value].spatial) read(input, step.window);
    }
    if (step.residual && shapes_[step.residual->value].spatial) read(*step.residual, kPointwise);
  }

  // How far each value is needed for the output up to `end`.
  [[nodiscard]] std::vector<int> endsFor(int end) const {
    std::vector<int> ends(shapes_.size(), -kUnread);
    const auto need = [&](const Operand& operand, int until) {
      const int last = shapes_[operand.value].*axis_.length - operand.crop.*axis_.after;
      ends[operand.value] = std::max(ends[operand.value], std::min(operand.crop.*axis_.before + until, last));
    };
    need(network_.fused.output, end);
    for (const Step* step : std::views::reverse(steps_)) {
      const Shape& shape = shapes_[step->result];
      int& own = ends[step->result];
      own = std::min(step->window.groupEnd(own), shape.*axis_.length);
      forEachMap(*step, [&](const Operand& operand, const Window& window) {
        need(operand, shape.spatial ? window.firstTap(own - 1) + window.taps : kUnread);
      });
    }
    return ends;
  }

  // The first pixel of each value that is read for the output from `start` on. `resumed` has the pixel at
  // which each step continues the previous tile's work. If it is empty, nothing is handed over, and a step
  // computes all that is read of its result.
  [[nodiscard]] std::vector<int> startsFor(int start, const std::vector<int>& resumed) const {
    std::vector<int> starts(shapes_.size(), kUnread);
    const auto need = [&](const Operand& operand, int from) {
      starts[operand.value] = std::min(starts[operand.value], operand.crop.*axis_.before + from);
    };
    need(network_.fused.output, start);
    for (const Step* step : std::views::reverse(steps_)) {
      int& own = starts[step->result];
      const int fresh = resumed.empty() ? std::max(step->window.groupStart(own), 0) : resumed[step->result];
      own = resumed.empty() ? fresh : std::min(own, fresh);
      forEachMap(*step, [&](const Operand& operand, const Window& window) {
        need(operand, shapes_[step->result].spatial ? window.firstTap(fresh) : 0);
      });
    }
    return starts;
  }

  const Network& network_;
  const std::vector<const Step*>& steps_;
  Shapes shapes_;
  Axis axis_;
};

}  // namespace

std::vector<Region> findRegions(const Network& network, const std::vector<const Step*>& steps, Shapes shapes,
                                Demand down, Demand across) {
  const auto rows =
      AxisTracer(network, steps, shapes, {&Shape::height, &Crop::top, &Crop::bottom}).trace(down);
  const auto columns =
      AxisTracer(network, steps, shapes, {&Shape::width, &Crop::left, &Crop::right}).trace(across);
  std::vector<Region> regions(shapes.size());
  for (std::size_t value = 0; value < regions.size(); ++value) regions[value] = {rows[value], columns[value]};
  return regions;
}

}  // namespace kakudai
