#include "schedule/network.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "graph/measure.h"
#include "graph/shapes.h"
#include "rounding.h"

namespace kakudai {
namespace {

// Of the largest automatic tile. Unpadded maps shrink, so memory is not quite in proportion to area.
constexpr int kTypicalSide = 316;

// The most that is stored at once when the fused steps run in order on a tile of this side.
double peakBytesPerPixel(const Network& network, int side) {
  const std::vector<Shape> shapes = inferShapes(network.graph, side, side);
  const std::vector<Step>& steps = network.fused.steps;
  std::vector<size_t> lastReader(shapes.size(), steps.size() - 1);
  for (size_t index = 0; index < steps.size(); ++index) {
    for (const Operand& input : steps[index].inputs) lastReader[input.value] = index;
    if (steps[index].residual) lastReader[steps[index].residual->value] = index;
  }
  std::vector<double> freedAfter(steps.size());
  double alive = 0;
  double peak = 0;
  for (size_t index = 0; index < steps.size(); ++index) {
    const ValueId result = steps[index].result;
    const double floats = 1.0 * shapes[result].channels * shapes[result].height * shapes[result].width;
    freedAfter[lastReader[result]] += floats;
    alive += floats;
    peak = std::max(peak, alive);
    alive -= freedAfter[index];
  }
  return peak * sizeof(float) / side / side;
}

}  // namespace

Network::Network(Graph source, const Geometry& given)
    : graph(std::move(source)), fused(fuse(graph)), gates(findGates(graph)), geometry(given) {}

Network::Network(Graph source) : Network(std::move(source), {}) {
  geometry = measure(graph);
  const int lost = 2 * geometry.crop();
  const int side = roundUp(std::max(kTypicalSide - lost, 1), geometry.multiple) + lost;
  const double bytes = peakBytesPerPixel(*this, side);
  if (bytes > bounds::bytesPerPixel) throw UnsupportedModel("it needs too much memory for each pixel");
  geometry.bytesPerPixel = static_cast<int>(std::ceil(bytes));
}

}  // namespace kakudai
