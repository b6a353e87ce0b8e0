#include "graph/readers/onnx_layers.h"

#include <algorithm>
#include <cfloat>
#include <utility>

#include "graph/bounds.h"
#include "graph/rewrites/channel_layers.h"
#include "graph/rewrites/grouped_filter.h"

namespace kakudai::onnx {
namespace {

using Floats = std::vector<float>;

// Before it, a list of values was meant for the channels and not for the last axis.
constexpr int firstOpsetWithBroadcasting = 7;

// The one value that an attribute has for every axis and side.
int uniform(const NodeProto& op, std::string_view name, int absent) {
  const Floats values = op.array(name).values;
  if (values.empty()) return absent;
  op.require(std::ranges::count(values, values.front()) == std::ssize(values));
  return checkedSize(values.front(), 0, bounds::side, "a layer's setting");
}

Filter filter(const NodeProto& op, Constants& constants) {
  Array weights = constants.input(op, 1);
  op.require(weights.dims.size() == 4 && weights.dims[2] == weights.dims[3] && !weights.values.empty());
  op.require(uniform(op, "dilations", 1) == 1);
  op.require(uniform(op, "output_padding", 0) == 0 && !op.has("output_shape"));
  Filter result{weights.dims[1],
                weights.dims[0],
                weights.dims[2],
                uniform(op, "strides", 1),
                uniform(op, "pads", 0),
                std::move(weights.values),
                {}};
  if (op.hasInput(2)) result.bias = constants.input(op, 2).values;
  if (op.text("auto_pad", "").starts_with("SAME")) {
    op.require(result.stride == 1 && result.kernel % 2 == 1);
    result.pad = result.kernel / 2;
  }
  return result;
}

Deconvolution deconvolution(const NodeProto& op, Constants& constants) {
  op.require(uniform(op, "group", 1) == 1);
  Filter result = filter(op, constants);
  std::swap(result.inputs, result.outputs);
  result.weights = swapChannels(result.weights, result.inputs, result.outputs);
  return {std::move(result)};
}

Activation clip(const NodeProto& op, Constants& constants) {
  const auto bound = [&](std::string_view name, size_t index, float absent) {
    const Floats values = constants.setting(op, name, index);
    return values.empty() ? absent : std::clamp(values.front(), -FLT_MAX, FLT_MAX);
  };
  return {Activation::Kind::Clip, {}, bound("min", 1, -FLT_MAX), bound("max", 2, FLT_MAX)};
}

int cropSide(double value) { return checkedSize(value, 0, bounds::side, "a layer's crop"); }

Crop slicedCrop(const NodeProto& op, Constants& constants, const Shape& input) {
  const Dims dims{1, input.channels, input.height, input.width};
  Dims before(4);
  Dims after(4);
  for (const Cut& cut : constants.cuts(op, dims)) {
    op.require(cut.step == 1);
    before[cut.axis] = cut.first;
    after[cut.axis] = dims[cut.axis] - cut.first - cut.count;
  }
  op.require(before[0] + after[0] + before[1] + after[1] == 0);
  return {before[2], before[3], after[2], after[3]};
}

// PyTorch crops with negative padding.
Crop pad(const NodeProto& op, Constants& constants) {
  const Floats pads = constants.setting(op, "pads", 1);
  op.require(pads.size() == 8 && !op.hasInput(3) && pads[0] == 0 && pads[1] == 0 && pads[4] == 0 &&
             pads[5] == 0);
  op.require(std::ranges::max(pads) == 0);
  return {cropSide(-pads[2]), cropSide(-pads[3]), cropSide(-pads[6]), cropSide(-pads[7])};
}

Resize resize(const NodeProto& op, Constants& constants, const Shape& input) {
  // Upsample, and Resize in its first form, have no choice of coordinates.
  const bool isOld = op.inputs.size() <= 2;
  Floats scales = constants.setting(op, "scales", isOld ? 1 : 2);
  if (scales.empty()) {
    const Floats sizes = constants.setting(op, "", 3);
    op.require(sizes.size() == 4);
    scales = {sizes[0], sizes[1] / static_cast<float>(input.channels),
              sizes[2] / static_cast<float>(input.height), sizes[3] / static_cast<float>(input.width)};
  }
  op.require(scales.size() == 4 && scales[0] == 1 && scales[1] == 1 && scales[2] == scales[3] &&
             !op.has("axes"));

  const std::string_view coordinates =
      op.text("coordinate_transformation_mode", isOld ? "asymmetric" : "half_pixel");
  const bool centred = coordinates == "half_pixel" || coordinates == "pytorch_half_pixel";
  const std::string_view mode = op.text("mode", "nearest");
  if (mode == "nearest") {
    const std::string_view rounding = op.text("nearest_mode", isOld ? "floor" : "round");
    op.require(centred ? rounding.starts_with("round") : coordinates == "asymmetric" && rounding == "floor");
    return Resize::by(Resize::Kind::Nearest, scales[2]);
  }
  op.require(centred && op.number("antialias", 0) == 0);
  if (mode == "linear") return Resize::by(Resize::Kind::Bilinear, scales[2]);
  op.require(mode == "cubic" && op.number("cubic_coeff_a", -0.75F) == -0.75F &&
             op.number("exclude_outside", 0) == 0);
  return Resize::by(Resize::Kind::Bicubic, scales[2]);
}

PixelShuffle depthToSpace(const NodeProto& op, const Shape& input) {
  const int factor = checkedSize(op.number("blocksize", 0), 1, bounds::factor, "a layer's factor");
  // The two orders agree where one channel comes out.
  op.require(op.text("mode", "DCR") == "CRD" || input.channels == factor * factor);
  return {factor};
}

AveragePool averagePool(const NodeProto& op) {
  const int factor = uniform(op, "kernel_shape", 0);
  op.require(uniform(op, "strides", 1) == factor && uniform(op, "pads", 0) == 0 &&
             uniform(op, "dilations", 1) == 1);
  op.require(op.number("ceil_mode", 0) == 0 && !op.text("auto_pad", "").starts_with("SAME"));
  return {factor};
}

Operation mean(const NodeProto& op, Constants& constants, const Shape& input) {
  Floats axes = constants.setting(op, "axes", 1);
  for (float& axis : axes) axis += axis < 0 ? 4 : 0;
  if (axes == Floats{1} && op.number("keepdims", 1) == 1) return meanOfChannels(input.channels);
  op.require(axes == Floats{2, 3} || axes == Floats{3, 2});
  return GlobalAverage{};
}

}  // namespace

std::vector<float> channelValues(const NodeProto& op, Array array, size_t rank, std::int64_t opset) {
  Dims& dims = array.dims;
  op.require(dims.size() <= rank);
  const bool startsAtChannels = op.type == "PRelu" ? dims.size() == 1 : op.number("axis", 0) == 1;
  if (opset < firstOpsetWithBroadcasting && startsAtChannels) dims.resize(rank - 1, 1);
  dims.insert(dims.begin(), rank - dims.size(), 1);
  op.require(dims[1] == std::ssize(array.values));
  return std::move(array.values);
}

std::optional<PendingPad> pendingPad(const NodeProto& op, Constants& constants) {
  if (op.type != "Pad") return {};
  const Floats pads = constants.setting(op, "pads", 1);
  if (pads.size() != 8 || !(pads[2] > 0)) return {};
  const float side = pads[2];
  const Floats value = constants.setting(op, "value", 2);
  op.require(pads == Floats{0, 0, side, side, 0, 0, side, side} && !op.hasInput(3) &&
             (value.empty() || value[0] == 0));
  const std::string_view mode = op.text("mode", "constant");
  op.require(mode == "constant" || mode == "edge" || mode == "reflect");
  const Padding padding = mode == "edge" ? Padding::Replicate : Padding::Reflect;
  return PendingPad{cropSide(side), mode == "constant" ? Padding::Zeros : padding};
}

Operation convolution(const NodeProto& op, Constants& constants, PendingPad pad) {
  Filter result = filter(op, constants);
  op.require(pad.moveInto(result));
  return groupedConvolution(std::move(result), uniform(op, "group", 1));
}

Convolution fullyConnected(const NodeProto& op, Constants& constants) {
  Array weights = constants.input(op, 1);
  op.require(weights.dims.size() == 2 && !weights.values.empty());
  op.require(op.number("alpha", 1) == 1 && op.number("beta", 1) == 1 && op.number("transA", 0) == 0);
  Filter result{weights.dims[1], weights.dims[0], 1, 1, 0, std::move(weights.values), {}};
  if (op.number("transB", 0) == 0) {
    std::swap(result.inputs, result.outputs);
    result.weights = swapChannels(result.weights, result.inputs, result.outputs);
  }
  if (op.hasInput(2)) result.bias = constants.input(op, 2).values;
  op.require(result.bias.empty() || std::ssize(result.bias) == result.outputs);
  return {std::move(result)};
}

std::optional<Binary::Kind> binaryKind(std::string_view type) {
  if (type == "Add") return Binary::Kind::Add;
  if (type == "Sub") return Binary::Kind::Subtract;
  if (type == "Mul") return Binary::Kind::Multiply;
  if (type == "Div") return Binary::Kind::Divide;
  return std::nullopt;
}

std::optional<Activation> plainActivation(const NodeProto& op, Constants& constants) {
  using Kind = Activation::Kind;
  const std::string_view type = op.type;
  if (type == "Relu") return Activation{Kind::Leaky, {0}};
  if (type == "LeakyRelu") return Activation{Kind::Leaky, {op.number("alpha", 0.01F)}};
  if (type == "Sigmoid") return Activation{Kind::Sigmoid, {}};
  if (type == "Tanh") return Activation{Kind::Tanh, {}};
  if (type == "Mish") return Activation{Kind::Mish, {}};
  if (type == "Erf") return Activation{Kind::Erf, {}};
  if (type == "Gelu" && op.text("approximate", "none") == "none") return Activation{Kind::Gelu, {}};
  if (type == "Clip") return clip(op, constants);
  return std::nullopt;
}

Operation translateLayer(const NodeProto& op, Constants& constants, const Shape& input, std::int64_t opset) {
  const std::string_view type = op.type;
  if (auto activation = plainActivation(op, constants)) return *std::move(activation);
  if (type == "ConvTranspose") return deconvolution(op, constants);
  if (type == "PRelu")
    return Activation{Activation::Kind::Leaky, channelValues(op, constants.input(op, 1), 4, opset)};
  if (type == "AveragePool") return averagePool(op);
  if (type == "Slice") return slicedCrop(op, constants, input);
  if (type == "Pad") return pad(op, constants);
  if (type == "Resize" || type == "Upsample") return resize(op, constants, input);
  if (type == "DepthToSpace") return depthToSpace(op, input);
  if (type == "GlobalAveragePool") return GlobalAverage{};
  if (type == "ReduceMean") return mean(op, constants, input);
  op.require((type == "Gemm" || type == "MatMul") && !input.spatial);
  return fullyConnected(op, constants);
}

}  // namespace kakudai::onnx
