#include "graph/writer/onnx_writer.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <initializer_list>
#include <limits>
#include <numbers>
#include <numeric>
#include <protozero/pbf_writer.hpp>
#include <variant>
#include <vector>

#include "graph/float16.h"
#include "graph/gates.h"
#include "graph/onnx_fields.h"
#include "graph/overloaded.h"
#include "graph/shapes.h"

namespace kakudai {
namespace {

using namespace onnx;
using protozero::pbf_writer;
using Integers = std::vector<std::int64_t>;
using Names = std::vector<std::string>;

constexpr int irVersion = 7;
constexpr int opsetVersion = 13;
constexpr int opsetWithGridSample = 16;

struct Attribute {
  const char* name;
  std::variant<int, float, const char*, Integers> value;
};

void writeAttribute(pbf_writer out, const Attribute& item) {
  out.add_string(attribute::name, item.name);
  const AttributeType type =
      std::visit(Overloaded{
                     [&](int value) {
                       out.add_int64(attribute::integer, value);
                       return AttributeType::Integer;
                     },
                     [&](float value) {
                       out.add_float(attribute::real, value);
                       return AttributeType::Real;
                     },
                     [&](const char* value) {
                       out.add_string(attribute::text, value);
                       return AttributeType::Text;
                     },
                     [&](const Integers& values) {
                       out.add_packed_int64(attribute::integers, values.begin(), values.end());
                       return AttributeType::Integers;
                     },
                 },
                 item.value);
  out.add_enum(attribute::type, static_cast<int>(type));
}

// Writes what PyTorch would export, so that ONNX Runtime fuses and folds it as it does any model.
class OnnxWriter {
 public:
  OnnxWriter(pbf_writer& body, bool float16) : body_(body), float16_(float16) {}

  // Declares a float32 input, and gives the name of its value in the type that the graph computes in.
  std::string input(const std::string& name, int channels, const char* height, const char* width) {
    declare(graph::input, name, channels, height, width);
    return float16_ ? cast(name, ElementType::Float16) : name;
  }

  void output(const std::string& value, int channels) {
    if (float16_) {
      addNamed("output", "Cast", {value}, {{"to", static_cast<int>(ElementType::Float)}});
    } else {
      addNamed("output", "Identity", {value}, {});
    }
    declare(graph::output, "output", channels, "output_height", "output_width");
  }

  std::string slice(const std::string& value, const Integers& axes, const Integers& starts,
                    const Integers& ends) {
    return add("Slice", {value, integers(starts), integers(ends), integers(axes)});
  }

  std::string translate(const Operation& operation, const Names& inputs, int channels) {
    constexpr std::array binaryTypes{"Add", "Sub", "Mul", "Div"};
    return std::visit(
        Overloaded{
            [](const Input&) { return std::string(); },
            [&](const Constant& constant) { return reals(constant.values, {1, channels, 1, 1}); },
            [&](const Convolution& layer) {
              return filter("Conv", layer, inputs[0],
                            reals(layer.weights, {layer.outputs, layer.inputs, layer.kernel, layer.kernel}));
            },
            [&](const Deconvolution& layer) {
              return filter("ConvTranspose", layer, inputs[0],
                            reals(swapChannels(layer.weights, layer.outputs, layer.inputs),
                                  {layer.inputs, layer.outputs, layer.kernel, layer.kernel}));
            },
            [&](const DepthwiseConvolution& layer) {
              return filter("Conv", layer, inputs[0],
                            reals(layer.weights, {layer.outputs, 1, layer.kernel, layer.kernel}),
                            layer.outputs);
            },
            [&](const Activation& layer) { return activation(layer, inputs[0]); },
            [&](const Binary& layer) { return add(binaryTypes.at(static_cast<size_t>(layer.kind)), inputs); },
            [&](const Crop& crop) {
              const auto end = [](int side) { return side == 0 ? std::numeric_limits<int>::max() : -side; };
              return slice(inputs[0], {2, 3}, {crop.top, crop.left}, {end(crop.bottom), end(crop.right)});
            },
            [&](const Concat&) { return add("Concat", inputs, {{"axis", 1}}); },
            [&](const PixelShuffle& layer) {
              return add("DepthToSpace", inputs, {{"blocksize", layer.factor}, {"mode", "CRD"}});
            },
            [&](const PixelUnshuffle& layer) { return unshuffle(layer.factor, inputs[0], channels); },
            [&](const Resize& layer) { return resize(layer, inputs[0]); },
            [&](const GlobalAverage&) { return add("GlobalAveragePool", inputs); },
            [&](const AveragePool& layer) {
              const Integers sides(2, layer.factor);
              return add("AveragePool", inputs, {{"kernel_shape", sides}, {"strides", sides}});
            },
            [&](const LayerNorm& layer) { return normalise(layer, inputs[0], channels); },
            [&](const OffsetSample& layer) { return sample(layer, inputs[0], inputs[1], channels); },
            [&](const SpatialAttention& layer) { return attend(layer, inputs[0]); },
            [&](const ChannelShares& layer) { return sharesOverMap(layer, inputs[0]); },
            [&](const ChannelMix& layer) { return mix(layer, inputs[0], inputs[1]); },
            [&](const WindowChannelAttention& layer) { return attend(layer, inputs[0]); },
            [&](const GridShuffle& layer) { return shuffle(layer, inputs[0]); },
            [&](const MaxPool& layer) { return pool(layer, inputs[0]); },
            [&](const ResizeLike&) {
              return add("Resize", {inputs[1], "", "", add("Shape", {inputs[0]})}, {{"mode", "linear"}});
            },
            [](const WindowAttention&) -> std::string {
              throw UnsupportedModel("its attention can only run from its own file");
            },
        },
        operation);
  }

 private:
  std::string filter(const char* type, const Filter& layer, std::string value, const std::string& weights,
                     int groups = 1) {
    const int pad = layer.pad;
    const bool padsItself = layer.padding == Padding::Zeros;
    if (!padsItself) {
      value = add("Pad", {value, integers({0, 0, pad, pad, 0, 0, pad, pad})},
                  {{"mode", layer.padding == Padding::Reflect ? "reflect" : "edge"}});
    }
    return add(type, {value, weights, reals(layer.bias, {layer.outputs})},
               {{"kernel_shape", Integers(2, layer.kernel)},
                {"strides", Integers(2, layer.stride)},
                {"pads", Integers(4, padsItself ? pad : 0)},
                {"group", groups}});
  }

  std::string activation(const Activation& layer, const std::string& value) {
    switch (layer.kind) {
      case Activation::Kind::Sigmoid:
        return add("Sigmoid", {value});
      case Activation::Kind::Swish:
        return add("Mul", {value, add("Sigmoid", {value})});
      case Activation::Kind::Tanh:
        return add("Tanh", {value});
      case Activation::Kind::Clip:
        return add("Clip", {value, reals({layer.low}, {}), reals({layer.high}, {})});
      case Activation::Kind::Erf:
        return add("Erf", {value});
      case Activation::Kind::Gelu: {
        const std::string erf = add("Erf", {add("Div", {value, reals({std::numbers::sqrt2_v<float>}, {})})});
        return add("Mul", {add("Mul", {value, add("Add", {erf, reals({1}, {})})}), reals({0.5F}, {})});
      }
      case Activation::Kind::Mish:
        return add("Mul", {value, add("Tanh", {add("Softplus", {value})})});
      case Activation::Kind::Root:
        return add("Sqrt", {add("Relu", {value})});
      case Activation::Kind::Leaky:
        break;
    }
    const std::vector<float>& slopes = layer.slopes;
    if (slopes.size() > 1) return add("PRelu", {value, reals(slopes, {std::ssize(slopes), 1, 1})});
    return slopes[0] == 0 ? add("Relu", {value}) : add("LeakyRelu", {value}, {{"alpha", slopes[0]}});
  }

  std::string normalise(const LayerNorm& layer, const std::string& value, int channels) {
    const auto mean = [&](const std::string& of) { return add("ReduceMean", {of}, {{"axes", Integers{1}}}); };
    const std::string centred = add("Sub", {value, mean(value)});
    const std::string variance =
        add("Add", {mean(add("Mul", {centred, centred})), reals({layer.epsilon}, {})});
    const std::string normal = add("Div", {centred, add("Sqrt", {variance})});
    return add("Add", {add("Mul", {normal, reals(layer.gamma, {channels, 1, 1})}),
                       reals(layer.beta, {channels, 1, 1})});
  }

  // SpaceToDepth orders its channels by position first, and PyTorch by input channel.
  std::string unshuffle(int factor, const std::string& value, int channels) {
    const int positions = factor * factor;
    Integers order(channels);
    for (int index = 0; index < channels; ++index) {
      order[index] = index % positions * (channels / positions) + index / positions;
    }
    return add("Gather", {add("SpaceToDepth", {value}, {{"blocksize", factor}}), integers(order)},
               {{"axis", 1}});
  }

  std::string resize(const Resize& layer, const std::string& value) {
    constexpr std::array modes{"nearest", "linear", "cubic"};
    const float factor = static_cast<float>(layer.factor) / static_cast<float>(layer.divisor);
    const std::string scales = initializer(ElementType::Float, std::vector<float>{1, 1, factor, factor}, {4});
    const char* coordinates = layer.kind == Resize::Kind::Nearest ? "asymmetric" : "half_pixel";
    return add("Resize", {value, "", scales},
               {{"mode", modes.at(static_cast<size_t>(layer.kind))},
                {"coordinate_transformation_mode", coordinates},
                {"nearest_mode", "floor"}});
  }

  // GridSample's coordinates along one axis of `value`, from -1 to 1, as [group][row][column][1].
  std::string sampledPlaces(const OffsetSample& layer, const std::string& value, const std::string& offsets,
                            std::int64_t axis) {
    const auto number = [&](float of) { return initializer(ElementType::Float, std::vector{of}, {}); };
    const std::string side = cast(sideOf(value, axis), ElementType::Float);
    const std::string centres =
        reshape(add("Range", {number(0.5F), side, number(1)}), axis == 3 ? Integers{1, -1} : Integers{-1, 1});
    const std::int64_t first = axis == 3 ? 0 : layer.offsetsPerAxis();
    const std::string own = add("Clip", {slice(offsets, {1}, {first}, {first + layer.offsetsPerAxis()}),
                                         number(-OffsetSample::kReach), number(OffsetSample::kReach)});
    const std::string doubled = add("Div", {add("Add", {own, centres}), add("Div", {side, number(2)})});
    const std::string spread = add("DepthToSpace", {add("Sub", {doubled, number(1)})},
                                   {{"blocksize", layer.factor}, {"mode", "CRD"}});
    return transpose(spread, {1, 2, 3, 0});
  }

  // Always in float32, as float16 cannot tell the pixels of a large tile apart. Each group is an image.
  std::string sample(const OffsetSample& layer, std::string value, std::string offsets, int channels) {
    if (float16_) {
      value = cast(value, ElementType::Float);
      offsets = cast(offsets, ElementType::Float);
    }
    const std::string grid =
        add("Concat", {sampledPlaces(layer, value, offsets, 3), sampledPlaces(layer, value, offsets, 2)},
            {{"axis", 3}});
    const std::string groups = reshape(value, {layer.groups, channels / layer.groups, 0, 0});
    const std::string sampled = add("GridSample", {groups, grid}, {{"padding_mode", "border"}});
    const std::string result = reshape(sampled, {1, channels, 0, 0});
    return float16_ ? cast(result, ElementType::Float16) : result;
  }

  // Cuts a map of `heads` × `depth` channels into [row][column][head][pixel][depth], for windows that take
  // `more` pixels around them.
  std::string windowsOf(const SpatialAttention& grid, const std::string& map, int heads, int depth,
                        int more) {
    const auto before = [&](SpatialAttention::Axis axis) { return axis.shift + more; };
    const auto after = [&](SpatialAttention::Axis axis) {
      return (axis.side - axis.shift) % axis.side + more;
    };
    std::string value = add("Pad", {map, integers({0, 0, before(grid.down), before(grid.across), 0, 0,
                                                   after(grid.down), after(grid.across)})});
    for (const int axis : {3, 2}) {
      const int side = (axis == 3 ? grid.across : grid.down).side;
      Integers taps(side + 2 * more);
      std::iota(taps.begin(), taps.end(), 0);
      const std::string end = add("Sub", {sideOf(value, axis), integer(2 * more)});
      const std::string starts = reshape(add("Range", {integer(0), end, integer(side)}), {-1, 1});
      value = add("Gather", {value, add("Add", {starts, integers(taps)})}, {{"axis", axis}});
    }
    return reshape(transpose(reshape(value, {heads, depth, 0, 0, 0, 0}), {2, 4, 0, 3, 5, 1}),
                   {0, 0, 0, -1, depth});
  }

  // One of query, key and value, in windows.
  std::string partOf(const SpatialAttention& grid, const std::string& map, int index) {
    const int channels = grid.heads * grid.depth;
    return windowsOf(grid, slice(map, {1}, {index * channels}, {(index + 1) * channels}), grid.heads,
                     grid.depth, index == 0 ? 0 : grid.overlap);
  }

  std::string joinWindows(const SpatialAttention& grid, std::string windows) {
    windows = reshape(windows, {0, 0, 0, grid.down.side, grid.across.side, grid.depth});
    windows = reshape(transpose(windows, {2, 5, 0, 3, 1, 4}), {0, 0, 0, 0, -1});
    return add("Squeeze", {reshape(windows, {1, 1, grid.heads * grid.depth, -1, 0}), integers({0})});
  }

  // [head][query][key]
  std::string positionBias(const SpatialAttention& layer) {
    const int keys = layer.keyCount();
    const int width = layer.across.side;
    const int keyWidth = layer.keySide(layer.across);
    Integers places(layer.down.side * width * keys);
    for (int pair = 0; pair < std::ssize(places); ++pair) {
      const int query = pair / keys;
      const int key = pair % keys;
      places[pair] = layer.biasIndex(query / width, query % width, key / keyWidth, key % keyWidth);
    }
    const std::string table = reals(layer.bias, {layer.heads, layer.biasArea()});
    return reshape(add("Gather", {table, integers(places)}, {{"axis", 1}}), {layer.heads, -1, keys});
  }

  std::string sidesOf(const std::string& map) { return slice(add("Shape", {map}), {0}, {2}, {4}); }

  std::string padFarSides(const std::string& map, const std::string& amounts, const char* mode) {
    return add("Pad", {map, add("Concat", {integers(Integers(6)), amounts}, {{"axis", 0}})},
               {{"mode", mode}});
  }

  std::string attend(const SpatialAttention& layer, const std::string& map) {
    const std::string sides = sidesOf(map);
    const std::string missing = add("Mod", {add("Sub", {integer(0), sides}), integer(layer.longer().side)});
    const std::string value = padFarSides(map, missing, "constant");
    const Integers swapped{0, 1, 2, 4, 3};
    const std::string keys = transpose(partOf(layer, value, 1), swapped);
    std::string scores = add("Add", {add("MatMul", {partOf(layer, value, 0), keys}), positionBias(layer)});
    if (layer.down.shift > 0 || layer.across.shift > 0) {
      // Lowering all that is padding, within float16's range, leaves it no weight.
      const std::string far = reals({10'000}, {});
      const std::string inside = add("Add", {add("Mul", {slice(value, {1}, {0}, {1}), reals({0}, {})}), far});
      scores = add("Add", {scores, add("Sub", {transpose(windowsOf(layer, inside, 1, 1, 0), swapped), far})});
    }
    const std::string result =
        joinWindows(layer, add("MatMul", {add("Softmax", {scores}), partOf(layer, value, 2)}));
    const std::string starts = integers({layer.down.shift, layer.across.shift});
    return add("Slice", {result, starts, add("Add", {starts, sides}), integers({2, 3})});
  }

  // From queries and keys as [...][head][pixel][depth], with five axes, to [...][head][key][query].
  std::string sharesOf(const ChannelHeads& layer, const std::string& queries, const std::string& keys) {
    const auto unit = [&](const std::string& of) { return add("LpNormalization", {of}, {{"axis", 3}}); };
    const std::string cosines = add("MatMul", {transpose(unit(keys), {0, 1, 2, 4, 3}), unit(queries)});
    std::vector<float> lowering(layer.keys);
    lowering.resize(layer.depth, -10'000);
    const std::string scores = add("Mul", {cosines, reals(layer.temperatures, {layer.heads(), 1, 1})});
    return add("Softmax", {add("Add", {scores, reals(lowering, {layer.depth, 1})})}, {{"axis", 3}});
  }

  std::string attend(const WindowChannelAttention& layer, const std::string& map) {
    const SpatialAttention grid{layer.heads(), layer.depth, {layer.side}, {layer.side}};
    const std::string shares = sharesOf(layer, partOf(grid, map, 0), partOf(grid, map, 1));
    return joinWindows(grid, add("MatMul", {partOf(grid, map, 2), shares}));
  }

  std::string sharesOverMap(const ChannelShares& layer, const std::string& map) {
    std::string parts = add("SpaceToDepth", {map}, {{"blocksize", layer.side}});
    parts = transpose(reshape(parts, {layer.side * layer.side, 2, layer.heads(), layer.depth, -1}),
                      {0, 1, 2, 4, 3});
    return reshape(sharesOf(layer, slice(parts, {1}, {0}, {1}), slice(parts, {1}, {1}, {2})), {1, -1, 1, 1});
  }

  std::string mix(const ChannelMix& layer, const std::string& map, const std::string& shares) {
    const std::string places = add("SpaceToDepth", {map}, {{"blocksize", layer.side}});
    const std::string heads = reshape(reshape(places, {0, 0, -1}), {-1, layer.depth, 0});
    const std::string matrices = transpose(reshape(shares, {-1, layer.depth, layer.depth}), {0, 2, 1});
    const std::string mixed = add("Reshape", {add("MatMul", {matrices, heads}), add("Shape", {places})});
    return add("DepthToSpace", {mixed}, {{"blocksize", layer.side}});
  }

  std::string shuffle(const GridShuffle& layer, std::string map) {
    for (const int axis : {2, 3}) {
      const std::string pixels = add("Range", {integer(0), sideOf(map, axis), integer(1)});
      const std::string runs =
          reshape(pixels, layer.undoes ? Integers{-1, layer.side} : Integers{layer.side, -1});
      map = add("Gather", {map, reshape(transpose(runs, {1, 0}), {-1})}, {{"axis", axis}});
    }
    return map;
  }

  std::string pool(const MaxPool& layer, const std::string& map) {
    const std::string missing = add("Max", {add("Sub", {integer(layer.kernel), sidesOf(map)}), integer(0)});
    return add("MaxPool", {padFarSides(map, missing, "edge")},
               {{"kernel_shape", Integers(2, layer.kernel)}, {"strides", Integers(2, layer.stride)}});
  }

  std::string reshape(const std::string& value, const Integers& dims) {
    return add("Reshape", {value, integers(dims)});
  }

  std::string transpose(const std::string& value, const Integers& order) {
    return add("Transpose", {value}, {{"perm", order}});
  }

  std::string sideOf(const std::string& value, std::int64_t axis) {
    return add("Gather", {add("Shape", {value}), integer(axis)});
  }

  std::string integer(std::int64_t value) { return initializer(ElementType::Int64, Integers{value}, {}); }

  std::string cast(const std::string& value, ElementType type) {
    return add("Cast", {value}, {{"to", static_cast<int>(type)}});
  }

  std::string integers(const Integers& values) {
    return initializer(ElementType::Int64, values, {std::ssize(values)});
  }

  std::string reals(const std::vector<float>& values, const Integers& dims) {
    if (!float16_) return initializer(ElementType::Float, values, dims);
    std::vector<std::uint16_t> halves(values.size());
    std::ranges::transform(values, halves.begin(), toFloat16);
    return initializer(ElementType::Float16, halves, dims);
  }

  template <class Stored>
  std::string initializer(ElementType type, const std::vector<Stored>& values, const Integers& dims) {
    std::string name = newName();
    pbf_writer out(body_, graph::initializer);
    out.add_packed_int64(tensor::dims, dims.begin(), dims.end());
    out.add_enum(tensor::type, static_cast<int>(type));
    out.add_string(tensor::name, name);
    out.add_bytes(tensor::raw, reinterpret_cast<const char*>(values.data()), values.size() * sizeof(Stored));
    return name;
  }

  std::string add(const char* type, const Names& inputs, std::initializer_list<Attribute> attributes = {}) {
    std::string name = newName();
    addNamed(name, type, inputs, attributes);
    return name;
  }

  void addNamed(const std::string& name, const char* type, const Names& inputs,
                std::initializer_list<Attribute> attributes) {
    pbf_writer out(body_, graph::node);
    for (const std::string& value : inputs) out.add_string(node::input, value);
    out.add_string(node::output, name);
    out.add_string(node::type, type);
    for (const Attribute& item : attributes) writeAttribute(pbf_writer(out, node::attribute), item);
  }

  // A side without a name is 1.
  void declare(Field field, const std::string& name, int channels, const char* height, const char* width) {
    pbf_writer out(body_, field);
    out.add_string(port::name, name);
    pbf_writer type(out, port::type);
    pbf_writer tensorType(type, port::tensorType);
    tensorType.add_enum(port::elementType, static_cast<int>(ElementType::Float));
    pbf_writer shape(tensorType, port::shape);
    for (const int size : {1, channels}) pbf_writer(shape, port::dim).add_int64(port::dimValue, size);
    for (const char* side : {height, width}) {
      pbf_writer dim(shape, port::dim);
      side == nullptr ? dim.add_int64(port::dimValue, 1) : dim.add_string(port::dimName, side);
    }
  }

  std::string newName() { return "v" + std::to_string(names_++); }

  pbf_writer& body_;
  bool float16_;
  int names_ = 0;
};

void nameGates(OnnxWriter& writer, const std::vector<Gate>& gates, Names& names) {
  int total = 0;
  for (const Gate& gate : gates) total += gate.channels;
  if (total == 0) return;
  const std::string all = writer.input("gates", total, nullptr, nullptr);
  int first = 0;
  for (const Gate& gate : gates) {
    names[gate.value] = writer.slice(all, {1}, {first}, {first + gate.channels});
    first += gate.channels;
  }
}

// The nodes that the output needs, given the values that have names already.
std::vector<bool> findNeeded(const Graph& network, const Names& names) {
  std::vector<bool> needed(names.size());
  needed.back() = true;
  for (size_t id = names.size(); id-- > 0;) {
    if (!names[id].empty()) needed[id] = false;
    if (!needed[id]) continue;
    for (const ValueId input : network.nodes[id].inputs) needed[input] = true;
  }
  return needed;
}

void writeGraph(pbf_writer body, const Graph& network, OnnxOptions options) {
  body.add_string(graph::name, "network");
  const std::vector<Shape> shapes = sampleShapes(network);
  OnnxWriter writer(body, options.float16);
  Names names(shapes.size());
  names.front() = writer.input("input", shapes.front().channels, "height", "width");
  if (options.frozenGates) nameGates(writer, findGates(network), names);

  const std::vector<bool> needed = findNeeded(network, names);
  for (size_t id = 0; id < names.size(); ++id) {
    if (!needed[id]) continue;
    Names inputs;
    for (const ValueId input : network.nodes[id].inputs) inputs.push_back(names[input]);
    names[id] = writer.translate(network.nodes[id].operation, inputs, shapes[id].channels);
  }
  writer.output(names.back(), shapes.back().channels);
}

}  // namespace

std::string writeOnnx(const Graph& graph, OnnxOptions options) {
  std::string bytes;
  pbf_writer file(bytes);
  file.add_int64(model::irVersion, irVersion);
  file.add_string(model::producer, "kakudai");
  const bool samples = std::ranges::any_of(
      graph.nodes, [](const Node& node) { return std::holds_alternative<OffsetSample>(node.operation); });
  pbf_writer(file, model::opset).add_int64(opset::version, samples ? opsetWithGridSample : opsetVersion);
  writeGraph(pbf_writer(file, model::graph), graph, options);
  return bytes;
}

}  // namespace kakudai
