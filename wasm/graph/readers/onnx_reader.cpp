#include "graph/readers/onnx_reader.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>
#include <utility>

#include "graph/builder.h"
#include "graph/model_error.h"
#include "graph/readers/onnx_channels.h"
#include "graph/readers/onnx_description.h"
#include "graph/readers/onnx_grid.h"
#include "graph/readers/onnx_layers.h"
#include "graph/readers/onnx_mish.h"
#include "graph/readers/onnx_tokens.h"
#include "graph/rewrites/channel_layers.h"
#include "graph/rewrites/compound_layers.h"
#include "graph/rewrites/picture_form.h"
#include "size.h"

namespace kakudai {
namespace {

using namespace onnx;

std::int64_t findOpset(Message file) {
  for (const Message entry : file.messages(model::opset)) {
    const std::string_view domain = entry.text(opset::domain);
    if (domain.empty() || domain == "ai.onnx") return entry.integer(opset::version);
  }
  return 1;
}

// Follows the file for an input of one size, which makes all its arithmetic on shapes constant.
class OnnxReader {
 public:
  OnnxReader(Message file, const OnnxDescription& description, int height, int width,
             std::int64_t spareValues)
      : body_(file.message(model::graph)),
        opset_(findOpset(file)),
        constants_(body_, spareValues),
        builder_(std::min(description.channels, 3), height, width),
        channels_(constants_, builder_),
        grids_(constants_, builder_),
        tokens_(constants_, builder_) {
    const ValueId picture = addOpaqueAlpha(builder_, 0, description.channels);
    if (description.channelsLast) {
      tokens_.enter(description.input, picture);
    } else {
      views_[description.input] = viewOf(picture);
    }
  }

  Graph read(const OnnxDescription& description) && {
    for (const Message stored : body_.messages(graph::node)) follow(NodeProto(stored));
    const auto found = views_.find(description.output);
    const bool isPlain = found != views_.end() && found->second.dims == viewOf(found->second.value).dims;
    const std::optional<ValueId> result =
        isPlain ? found->second.value : tokens_.mapNamed(description.output);
    if (!result) throw UnsupportedModel("its output is not a picture");
    const ValueId picture = dropAlpha(builder_, *result, description.channels);
    return std::move(builder_).finish(picture);
  }

 private:
  void follow(const NodeProto& op) {
    const auto reads = [&](const auto& holds) { return std::ranges::any_of(op.inputs, holds); };
    const bool onTokens = reads([&](std::string_view name) { return tokens_.holds(name); });
    const bool onGrid = reads([&](std::string_view name) { return grids_.holds(name); });
    if (mishes_.takes(op)) {
      if (mishes_.follow(op))
        views_[op.output] = viewOf(builder_.add(Activation{Activation::Kind::Mish}, {plain(op, 0)}));
    } else if (!onTokens && !onGrid && !reads([&](std::string_view name) { return views_.contains(name); })) {
      constants_.set(op.output, constants_.fold(op));
    } else if (op.type == "Shape") {
      op.require(op.inputs.size() == 1);
      constants_.set(op.output, shapeOf(op, dimsOf(op.inputs[0])));
    } else if (onTokens) {
      if (const auto value = tokens_.follow(op)) views_[op.output] = viewOf(*value);
    } else if (onGrid && op.type != "GridSample") {
      grids_.follow(op);
    } else {
      followMaps(op);
    }
  }

  [[nodiscard]] const Dims& dimsOf(std::string_view name) const {
    if (tokens_.holds(name)) return tokens_.dimsOf(name);
    return grids_.holds(name) ? grids_.dimsOf(name) : views_.at(name).dims;
  }

  void followMaps(const NodeProto& op) {
    if (op.type != "Conv" && std::ranges::any_of(op.inputs, [&](std::string_view name) {
          return views_.contains(name) && views_.at(name).pad.pixels > 0;
        }))
      throw UnsupportedModel("the engine cannot run its \"Pad\" operator, which no convolution follows");
    const View& first = view(op, views_.contains(op.inputs[0]) ? 0 : 1);
    if (permutes(op, {0, 2, 3, 1})) {
      tokens_.enter(op.output, plain(op, 0));
    } else if (op.type == "Add" && first.dims.size() == 5) {
      grids_.enter(op, first);
    } else if (op.type == "Split") {
      const std::vector<ValueId> parts = channels_.split(op, plain(op, 0));
      for (size_t index = 0; index < parts.size(); ++index) views_[op.outputs[index]] = viewOf(parts[index]);
    } else {
      views_[op.output] = translate(op);
    }
  }

  View translate(const NodeProto& op) {
    if (op.type == "Conv") return convolve(op);
    if (const auto pad = pendingPad(op, constants_)) {
      View padded = viewOf(plain(op, 0));
      for (const int axis : {2, 3}) padded.dims[axis] += 2 * pad->pixels;
      padded.pad = *pad;
      return padded;
    }
    if (op.type == "Gelu" && op.text("approximate", "") == "tanh")
      return viewOf(addApproximateGelu(builder_, plain(op, 0)));
    if (op.type == "Identity" || op.type == "Dropout") return view(op, 0);
    if (op.type == "Cast" && isRealType(op.number("to", 0))) return view(op, 0);
    if (onlyReshapes(op)) return {view(op, 0).value, constants_.reshaped(op, view(op, 0).dims)};
    if (op.type == "Transpose") return transpose(op);
    if (op.type == "Concat") return concat(op);
    if (op.type == "BatchNormalization") return normalise(op);
    if (op.type == "InstanceNormalization" || op.type == "GroupNormalization")
      return channels_.normalise(op, view(op, 0));
    if (op.type == "Tile" || op.type == "Expand") return channels_.repeat(op, view(op, 0));
    if (op.type == "ScatterND") return channels_.replace(op, view(op, 0), view(op, 2));
    if (op.type == "GridSample") return grids_.sample(op, view(op, 0));
    if (op.type == "Pow") return square(op);
    if (op.type == "Sqrt") return root(op);
    if (const auto kind = binaryKind(op.type)) return binary(op, *kind);
    if (op.type == "Slice") {
      const ValueId map = plain(op, 0);
      if (const auto cuts = constants_.cuts(op, view(op, 0).dims); cuts.size() == 1 && cuts[0].axis == 1)
        return viewOf(sliceChannels(builder_, map, cuts[0].first, cuts[0].count, cuts[0].step));
    }

    const bool multiplies = op.type == "Gemm" || op.type == "MatMul";
    const bool isActivation = op.type == "Relu" || op.type == "LeakyRelu" || op.type == "Sigmoid";
    const size_t rank = multiplies || (isActivation && view(op, 0).dims.size() == 2) ? 2 : 4;
    const ValueId input = plain(op, 0, rank);
    const ValueId result =
        builder_.add(translateLayer(op, constants_, builder_.shape(input), opset_), {input});
    return viewOf(result, op.number("keepdims", 1) == 0 ? 2 : rank);
  }

  View convolve(const NodeProto& op) {
    const View& input = view(op, 0);
    const ValueId value = input.pad.pixels > 0 ? input.value : plain(op, 0);
    return viewOf(builder_.add(convolution(op, constants_, input.pad), {value}));
  }

  // The rank is 4, or 2 for a vector between fully connected layers.
  [[nodiscard]] View viewOf(ValueId value, size_t rank = 4) const {
    const Shape shape = builder_.shape(value);
    if (rank == 2 && !shape.spatial) return {value, {1, shape.channels}};
    return {value, {1, shape.channels, shape.height, shape.width}};
  }

  [[nodiscard]] const View& view(const NodeProto& op, size_t index) const {
    op.require(op.hasInput(index) && views_.contains(op.inputs[index]));
    return views_.at(op.inputs[index]);
  }

  // An input that the file sees as the graph does.
  [[nodiscard]] ValueId plain(const NodeProto& op, size_t index, size_t rank = 4) const {
    const View& input = view(op, index);
    op.require(input.dims.size() == rank && input.dims == viewOf(input.value, rank).dims);
    return input.value;
  }

  // PyTorch writes a pixel unshuffle, and in old opsets a shuffle, as a Transpose between two Reshapes.
  View transpose(const NodeProto& op) {
    const View& input = view(op, 0);
    const std::vector<float> order = constants_.setting(op, "perm", 1);
    // With a batch of one, this moves no number.
    if (permutes(op, {1, 0, 2, 3}) && input.dims.size() == 4 && (input.dims[0] == 1 || input.dims[1] == 1))
      return {input.value, transposed(op, input.dims)};
    const bool shuffles = order == std::vector<float>{0, 1, 4, 2, 5, 3};
    op.require(input.dims.size() == 6 && (shuffles || order == std::vector<float>{0, 1, 3, 5, 2, 4}));
    const int factor = input.dims[3];
    const Operation operation = shuffles ? Operation{PixelShuffle{factor}} : PixelUnshuffle{factor};
    View result{builder_.add(operation, {input.value}), {}};
    const Shape before = builder_.shape(input.value);
    const Shape after = builder_.shape(result.value);
    op.require(input.dims == (shuffles
                                  ? Dims{1, after.channels, factor, factor, before.height, before.width}
                                  : Dims{1, before.channels, after.height, factor, after.width, factor}));
    for (const float axis : order) result.dims.push_back(input.dims[static_cast<size_t>(axis)]);
    return result;
  }

  View square(const NodeProto& op) {
    op.require(constants_.setting(op, "", 1) == std::vector<float>{2});
    const ValueId map = plain(op, 0);
    return viewOf(builder_.add(Binary{Binary::Kind::Multiply}, {map, map}));
  }

  // The engine's root of a negative number is 0, which would hide a broken model's NaN.
  View root(const NodeProto& op) {
    op.require(isVariance(builder_, plain(op, 0)));
    return viewOf(builder_.add(Activation{Activation::Kind::Root}, {plain(op, 0)}));
  }

  View concat(const NodeProto& op) {
    op.require(op.number("axis", 1) == 1 || op.number("axis", 1) == -3);
    std::vector<ValueId> inputs(op.inputs.size());
    for (size_t index = 0; index < inputs.size(); ++index) inputs[index] = plain(op, index);
    return viewOf(builder_.add(Concat{}, std::move(inputs)));
  }

  View normalise(const NodeProto& op) {
    std::vector<float> gamma = constants_.input(op, 1).values;
    std::vector<float> beta = constants_.input(op, 2).values;
    const std::vector<float> means = constants_.input(op, 3).values;
    const std::vector<float> variances = constants_.input(op, 4).values;
    op.require(beta.size() == gamma.size() && means.size() == gamma.size() &&
               variances.size() == gamma.size());
    const float epsilon = op.number("epsilon", 1e-5F);
    for (size_t channel = 0; channel < gamma.size(); ++channel) {
      op.require(variances[channel] + epsilon > 0);
      gamma[channel] /= std::sqrt(variances[channel] + epsilon);
      beta[channel] -= means[channel] * gamma[channel];
    }
    const ValueId scaled = builder_.combine(Binary::Kind::Multiply, plain(op, 0), std::move(gamma));
    return viewOf(builder_.combine(Binary::Kind::Add, scaled, std::move(beta)));
  }

  View binary(const NodeProto& op, Binary::Kind kind) {
    op.require(op.inputs.size() == 2);
    const size_t rank = view(op, views_.contains(op.inputs[0]) ? 0 : 1).dims.size();
    op.require(rank == 2 || rank == 4);
    const auto operand = [&](size_t index) {
      if (views_.contains(op.inputs[index])) return plain(op, index, rank);
      return builder_.add(Constant{channelValues(op, constants_.input(op, index), rank, opset_)}, {});
    };
    const ValueId left = operand(0);
    const ValueId right = operand(1);
    return viewOf(addArithmetic(builder_, kind, left, right), rank);
  }

  Message body_;
  std::int64_t opset_;
  Constants constants_;
  GraphBuilder builder_;
  ChannelReader channels_;
  GridReader grids_;
  MishReader mishes_;
  TokenReader tokens_;
  std::map<std::string_view, View> views_;
};

// A second size tells the constants that only held for the first.
Graph readAt(Message file, const OnnxDescription& description, Size first, Size second,
             std::int64_t spareValues) {
  const auto read = [&](Size open) {
    const int height = description.height == 0 ? open.height : description.height;
    const int width = description.width == 0 ? open.width : description.width;
    return OnnxReader(file, description, height, width, spareValues).read(description);
  };
  Graph graph = read(first);
  if (graph != read(second)) throw UnsupportedModel("its layers depend on the size of its input");
  return graph;
}

// Masks grow with the input, so it is small. It must leave whole windows after what the network's first
// layers take off, and only trying tells how much that is.
Graph readWithAttention(Message file, const OnnxDescription& description) {
  constexpr std::int64_t spareForMasks = 60'000'000;
  constexpr int period = 24;  // of windows on a map of a quarter of the size
  for (int lost = 0;; lost += 2) {
    const auto side = [&](int periods) { return periods * period + lost; };
    try {
      return readAt(file, description, {side(3), side(2)}, {side(2), side(3)}, spareForMasks);
    } catch (const UnsupportedModel&) {
      if (lost + 2 == period || description.height > 0) throw;
    }
  }
}

Graph readDescribed(Message file, const OnnxDescription& description) {
  const auto has = [&](std::string_view type) {
    return std::ranges::any_of(file.message(model::graph).messages(graph::node),
                               [&](Message stored) { return stored.text(node::type) == type; });
  };
  if (has("Softmax")) return readWithAttention(file, description);
  // Shapes and paddings take a few thousand values.
  constexpr std::int64_t spareForShapes = 1'000'000;
  // A grid has values for every pixel, so its input is small.
  const int side = has("GridSample") ? sampleSide / 8 : sampleSide;
  const int otherSide = side * 4 / 5;
  return readAt(file, description, {otherSide, side}, {side, otherSide}, spareForShapes);
}

}  // namespace

Graph readOnnx(std::string_view bytes) {
  OnnxDescription description = describeOnnx(bytes);
  const Message file(bytes);
  if (description.channels > 0) return readDescribed(file, description);
  // Where the file leaves the channels open, only its weights tell.
  for (const int channels : {3, 1}) {
    description.channels = channels;
    try {
      return readDescribed(file, description);
    } catch (const BadModel&) {
      continue;
    }
  }
  description.channels = kRgbaChannels;
  return readDescribed(file, description);
}

}  // namespace kakudai
