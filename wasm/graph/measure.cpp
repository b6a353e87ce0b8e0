#include "graph/measure.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>
#include <string>

#include "graph/bounds.h"
#include "graph/fusion.h"
#include "graph/gates.h"
#include "graph/model_error.h"
#include "graph/overloaded.h"
#include "graph/shapes.h"
#include "rounding.h"

namespace kakudai {
namespace {

constexpr int largestExactContext = 32;
// Far pixels weigh little in deep networks: past this margin, blending hides what is left.
constexpr int blendedMargin = 16;
constexpr int blendedOverlap = 16;
// Of the largest automatic tile. Unpadded maps shrink, so memory is not quite in proportion to area.
constexpr int typicalSide = 316;

// A map has `pixels` pixels for every `inputs` pixels of the input.
struct Density {
  int pixels = 1;
  int inputs = 1;

  [[nodiscard]] Density times(int up, int down) const {
    const int common = std::gcd(pixels * up, inputs * down);
    const Density result{pixels * up / common, inputs * down / common};
    if (std::max(result.pixels, result.inputs) > bounds::multiple) {
      throw UnsupportedModel("a layer's map is too far from the size of the picture");
    }
    return result;
  }
};

std::vector<Density> findDensities(const Graph& graph, const std::vector<Shape>& shapes) {
  std::vector<Density> densities(shapes.size());
  for (size_t id = 1; id < shapes.size(); ++id) {
    if (!shapes[id].spatial) continue;
    const Node& node = graph.nodes[id];
    const Density input =
        densities[*std::ranges::find_if(node.inputs, [&](ValueId v) { return shapes[v].spatial; })];
    densities[id] =
        std::visit(Overloaded{
                       [&](const Convolution& filter) { return input.times(1, filter.stride); },
                       [&](const Deconvolution& filter) { return input.times(filter.stride, 1); },
                       [&](const PixelShuffle& shuffle) { return input.times(shuffle.factor, 1); },
                       [&](const PixelUnshuffle& unshuffle) { return input.times(1, unshuffle.factor); },
                       [&](const Resize& resize) { return input.times(resize.factor, 1); },
                       [&](const auto&) { return input; },
                   },
                   node.operation);
  }
  return densities;
}

// In half pixels of its input.
int reachOf(Resize::Kind kind) {
  if (kind == Resize::Kind::Nearest) return 0;
  return kind == Resize::Kind::Bilinear ? 1 : 3;
}

// How many pixels at the output's borders have seen padding, and so differ from those of a larger tile.
int spoiledBorder(const Graph& graph) {
  std::vector<int> spoiled;
  for (const Node& node : graph.nodes) {
    int input = 0;
    for (const ValueId id : node.inputs) input = std::max(input, spoiled[id]);
    const int border = std::visit(
        Overloaded{
            [&](const Convolution& filter) { return divideUp(input + filter.pad, filter.stride); },
            [&](const Deconvolution& filter) {
              return (input - 1) * filter.stride + filter.kernel - filter.pad;
            },
            [&](const Crop& crop) {
              return input - std::min({crop.top, crop.left, crop.bottom, crop.right});
            },
            [&](const PixelShuffle& shuffle) { return input * shuffle.factor; },
            [&](const PixelUnshuffle& unshuffle) { return divideUp(input, unshuffle.factor); },
            [&](const Resize& resize) { return (2 * input + reachOf(resize.kind)) * resize.factor / 2; },
            [](const GlobalAverage&) { return 0; },
            [&](const auto&) { return input; },
        },
        node.operation);
    spoiled.push_back(std::clamp(border, 0, bounds::side));
  }
  return spoiled.back();
}

bool givesSide(const Graph& graph, int inputSide, int outputSide) {
  try {
    const Shape output = inferShapes(graph, inputSide, inputSide).back();
    return output.height == outputSide && output.width == outputSide;
  } catch (const UnsupportedModel&) {
    return false;
  }
}

// The input pixels on each side for which the network gives no output.
int findLoss(const Graph& graph, int scale, int multiple) {
  const int side = roundUp(sampleSide, multiple);
  const int estimate = (sampleSide - sampleShapes(graph).back().width / scale) / 2;
  // Strides round sizes down, so the estimate may be off by less than their period.
  for (int loss = std::max(0, estimate - multiple); loss <= std::min(estimate + multiple, bounds::context);
       ++loss) {
    if (givesSide(graph, side + 2 * loss, side * scale) &&
        givesSide(graph, side + multiple + 2 * loss, (side + multiple) * scale)) {
      return loss;
    }
  }
  throw UnsupportedModel("its output is not a whole multiple of its input's size");
}

double floatsPerPixel(const Shape& shape, const Density& density) {
  const double ratio = static_cast<double>(density.pixels) / density.inputs;
  return shape.spatial ? shape.channels * ratio * ratio : 0;
}

// The most that is stored at once when the fused steps run in order on a tile of this side.
double peakBytesPerPixel(const Graph& graph, int side) {
  const std::vector<Shape> shapes = inferShapes(graph, side, side);
  const FusedGraph fused = fuse(graph);
  const size_t count = fused.steps.size();
  std::vector<size_t> lastReader(shapes.size(), count - 1);
  for (size_t index = 0; index < count; ++index) {
    const Step& step = fused.steps[index];
    for (const Operand& input : step.inputs) lastReader[input.value] = index;
    if (step.residual) lastReader[step.residual->value] = index;
  }
  std::vector<double> freedAfter(count);
  double alive = 0;
  double peak = 0;
  for (size_t index = 0; index < count; ++index) {
    const ValueId result = fused.steps[index].result;
    const double floats = 1.0 * shapes[result].channels * shapes[result].height * shapes[result].width;
    freedAfter[lastReader[result]] += floats;
    alive += floats;
    peak = std::max(peak, alive);
    alive -= freedAfter[index];
  }
  return peak * sizeof(float) / side / side;
}

double multiplyAddsPerPixel(const Graph& graph, const std::vector<Shape>& shapes,
                            const std::vector<Density>& densities) {
  double total = 0;
  for (size_t id = 0; id < shapes.size(); ++id) {
    const Operation& operation = graph.nodes[id].operation;
    double taps = 1;
    if (const auto* filter = std::get_if<Convolution>(&operation)) {
      taps = 1.0 * filter->inputs * filter->kernel * filter->kernel;
    } else if (const auto* transposed = std::get_if<Deconvolution>(&operation)) {
      taps = transposed->inputs * std::pow(1.0 * transposed->kernel / transposed->stride, 2);
    }
    total += taps * floatsPerPixel(shapes[id], densities[id]);
  }
  return total;
}

void requirePictures(const Shape& input, const Shape& output, const Density& density) {
  if (input.channels != 1 && input.channels != 3) {
    throw UnsupportedModel("it takes " + std::to_string(input.channels) + " channels, not 1 or 3");
  }
  if (!output.spatial || output.channels != input.channels) {
    throw UnsupportedModel("its output is not a picture with the channels of its input");
  }
  if (density.inputs != 1 || density.pixels > bounds::factor) {
    throw UnsupportedModel("its scale is not a whole number from 1 to " + std::to_string(bounds::factor));
  }
}

}  // namespace

Measures measure(const Graph& graph) {
  const std::vector<Shape> shapes = sampleShapes(graph);
  const std::vector<Density> densities = findDensities(graph, shapes);
  requirePictures(shapes.front(), shapes.back(), densities.back());

  Measures result{.scale = densities.back().pixels, .channels = shapes.front().channels};
  for (const Density& density : densities) {
    result.multiple = std::lcm(result.multiple, density.inputs);
    if (result.multiple > bounds::multiple) throw UnsupportedModel("its strides are too large");
  }
  for (const Gate& gate : findGates(graph)) result.gateChannels += gate.channels;

  const int loss = findLoss(graph, result.scale, result.multiple);
  result.margin = roundUp(divideUp(spoiledBorder(graph), result.scale), result.multiple);
  if (loss + result.margin > largestExactContext && result.margin > blendedMargin) {
    result.margin = roundUp(blendedMargin, result.multiple);
    result.overlap = roundUp(blendedOverlap, result.multiple);
  }
  result.context = loss + result.margin;
  if (!givesSide(graph, result.multiple + 2 * result.context,
                 (result.multiple + 2 * result.margin) * result.scale)) {
    throw UnsupportedModel("it cannot take small tiles");
  }

  const int side = roundUp(std::max(typicalSide - 2 * loss, 1), result.multiple) + 2 * loss;
  const double bytes = peakBytesPerPixel(graph, side);
  if (bytes > bounds::bytesPerPixel) throw UnsupportedModel("it needs too much memory for each pixel");
  if (multiplyAddsPerPixel(graph, shapes, densities) > bounds::multiplyAddsPerPixel) {
    throw UnsupportedModel("it needs too much work for each pixel");
  }
  result.bytesPerPixel = static_cast<int>(std::ceil(bytes));
  return result;
}

void addEnlargedInput(Graph& graph) {
  const Measures measures = measure(graph);
  const int loss = measures.context - measures.margin;
  const auto output = static_cast<ValueId>(graph.nodes.size()) - 1;
  graph.nodes.push_back({Crop{loss, loss, loss, loss}, {0}});
  graph.nodes.push_back({Resize{Resize::Kind::Nearest, measures.scale}, {output + 1}});
  graph.nodes.push_back({Binary{Binary::Kind::Add}, {output, output + 2}});
}

}  // namespace kakudai
