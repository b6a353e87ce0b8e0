#include "graph/measure.h"

#include <algorithm>
#include <numeric>
#include <string>

#include "graph/bounds.h"
#include "graph/gates.h"
#include "graph/model_error.h"
#include "graph/shapes.h"
#include "rounding.h"

namespace kakudai {
namespace {

// Real-ESRGAN's general network and AnimeJaNai need 34.
constexpr int largestExactContext = 40;
// Far pixels weigh little in deep networks: past this margin, blending hides what is left.
constexpr int blendedMargin = 16;
constexpr int blendedOverlap = 16;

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
    densities[id] = input.times(node.window().spread, node.window().stride);
  }
  return densities;
}

// How many pixels at the output's borders have seen padding, and so differ from those of a larger tile.
int paddedBorder(const Graph& graph, Shapes shapes) {
  std::vector<int> borders;
  for (const Node& node : graph.nodes) {
    int input = 0;
    for (const ValueId id : node.inputs) input = std::max(input, borders[id]);
    const Window window = node.window();
    const int border = divideUp(std::max(input * window.spread + window.paddedBorder, 0), window.stride);
    borders.push_back(shapes[borders.size()].spatial ? std::min(window.groupEnd(border), bounds::side) : 0);
  }
  return borders.back();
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
int findCrop(const Graph& graph, int scale, int multiple) {
  const int side = roundUp(sampleSide, multiple);
  const int estimate = (sampleSide - sampleShapes(graph).back().width / scale) / 2;
  // Strides round sizes down, so the estimate may be off by less than their period.
  for (int crop = std::max(0, estimate - multiple); crop <= std::min(estimate + multiple, bounds::context);
       ++crop) {
    if (givesSide(graph, side + 2 * crop, side * scale) &&
        givesSide(graph, side + multiple + 2 * crop, (side + multiple) * scale)) {
      return crop;
    }
  }
  throw UnsupportedModel("its output is not a whole multiple of its input's size");
}

double floatsPerPixel(const Shape& shape, const Density& density) {
  const double ratio = static_cast<double>(density.pixels) / density.inputs;
  return shape.spatial ? shape.channels * ratio * ratio : 0;
}

double multiplyAddsPerPixel(const Graph& graph, const std::vector<Shape>& shapes,
                            const std::vector<Density>& densities) {
  double total = 0;
  for (size_t id = 0; id < shapes.size(); ++id) {
    const double cost =
        std::visit([](const Operator auto& op) { return op.cost(); }, graph.nodes[id].operation);
    total += cost * floatsPerPixel(shapes[id], densities[id]);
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

double multiplyAddsPerPixel(const Graph& graph) {
  const std::vector<Shape> shapes = sampleShapes(graph);
  return multiplyAddsPerPixel(graph, shapes, findDensities(graph, shapes));
}

Geometry measure(const Graph& graph) {
  const std::vector<Shape> shapes = sampleShapes(graph);
  const std::vector<Density> densities = findDensities(graph, shapes);
  requirePictures(shapes.front(), shapes.back(), densities.back());

  Geometry result{.scale = densities.back().pixels, .channels = shapes.front().channels};
  for (size_t id = 0; id < densities.size(); ++id) {
    const int period = graph.nodes[id].window().period;
    const auto [pixels, inputs] = densities[id];
    result.multiple = std::lcm(result.multiple, inputs * period / std::gcd(period, pixels));
    result.stopsAtEdges |= std::holds_alternative<WindowAttention>(graph.nodes[id].operation);
    if (result.multiple > bounds::multiple) throw UnsupportedModel("its strides are too large");
  }
  for (const Gate& gate : findGates(graph)) result.gateChannels += gate.channels;

  const int crop = findCrop(graph, result.scale, result.multiple);
  result.margin = roundUp(divideUp(paddedBorder(graph, shapes), result.scale), result.multiple);
  if (result.stopsAtEdges) {
    if (crop + result.margin > bounds::context || result.gateChannels > 0) {
      throw UnsupportedModel("its windows reach too far");
    }
  } else if (crop + result.margin > largestExactContext && result.margin > blendedMargin) {
    // A margin of whole windows would be most of a tile, where they are large. Their overlap is as wide.
    result.margin = result.multiple > blendedMargin ? 0 : roundUp(blendedMargin, result.multiple);
    result.isIndivisible = std::ranges::any_of(graph.nodes, [](const Node& node) {
      return std::holds_alternative<SpatialAttention>(node.operation);
    });
    result.overlap = roundUp(blendedOverlap, result.multiple);
  }
  result.context = crop + result.margin;
  if (!givesSide(graph, result.multiple + 2 * result.context,
                 (result.multiple + 2 * result.margin) * result.scale)) {
    throw UnsupportedModel("it cannot take small tiles");
  }

  if (multiplyAddsPerPixel(graph, shapes, densities) > bounds::multiplyAddsPerPixel) {
    throw UnsupportedModel("it needs too much work for each pixel");
  }
  return result;
}

}  // namespace kakudai
