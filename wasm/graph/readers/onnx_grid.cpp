#include "graph/readers/onnx_grid.h"

#include <cmath>

#include "graph/bounds.h"
#include "graph/readers/onnx_attention.h"
#include "graph/readers/onnx_layers.h"

namespace kakudai::onnx {
namespace {

// Whether an array has the x, and then the y, of the middle of each pixel.
bool isPixelCentres(const Array& array, const Shape& shape) {
  if (array.dims != Dims{1, 2, 1, shape.height, shape.width}) return false;
  const int area = shape.height * shape.width;
  for (int pixel = 0; pixel < area; ++pixel) {
    const int row = pixel / shape.width;
    if (array.values[pixel] != pixel % shape.width + 0.5F || array.values[area + pixel] != row + 0.5F)
      return false;
  }
  return true;
}

}  // namespace

void GridReader::enter(const NodeProto& op, const View& offsets) {
  const Shape shape = builder_.shape(offsets.value);
  op.require(op.type == "Add" && offsets.dims == Dims{1, 2, shape.channels / 2, shape.height, shape.width});
  op.require(isPixelCentres(constants_.input(op, constants_.contains(op.inputs[0]) ? 0 : 1), shape));
  grids_[op.output] = {offsets.value, offsets.dims};
}

void GridReader::follow(const NodeProto& op) {
  const auto kind = binaryKind(op.type);
  const size_t side = kind == Binary::Kind::Multiply && !holds(op.inputs[0]) ? 1 : 0;
  op.require(op.hasInput(side) && holds(op.inputs[side]));
  Grid grid = grids_.at(op.inputs[side]);
  const Shape shape = builder_.shape(grid.offsets);
  if (kind) {
    rescale(op, *kind, grid);
  } else if (onlyReshapes(op)) {
    grid.dims = constants_.reshaped(op, grid.dims);
  } else if (op.type == "DepthToSpace") {
    op.require(grid.factor == 0 && op.text("mode", "") == "CRD" &&
               grid.dims == Dims{1, shape.channels, shape.height, shape.width});
    const int factor = grid.factor =
        checkedSize(op.number("blocksize", 0), 1, bounds::factor, "a layer's factor");
    grid.dims = {1, shape.channels / factor / factor, shape.height * factor, shape.width * factor};
  } else if (permutes(op, {0, 2, 3, 4, 1})) {
    op.require(grid.factor > 0 && !grid.hasPointsLast && grid.dims.size() == 5 && grid.dims[0] == 1 &&
               grid.dims[1] == 2);
    grid.dims = transposed(op, grid.dims);
    grid.hasPointsLast = true;
  } else {
    op.require(op.type == "Identity" || (op.type == "Cast" && isRealType(op.number("to", 0))));
  }
  grids_[op.output] = std::move(grid);
}

void GridReader::rescale(const NodeProto& op, Binary::Kind kind, Grid& grid) {
  const Array numbers = constants_.input(op, holds(op.inputs[0]) ? 1 : 0);
  op.require(!grid.hasPointsLast && grid.dims.size() == 5 && grid.dims[0] == 1 && grid.dims[1] == 2);
  op.require(numbers.dims == Dims{1, 2, 1, 1, 1} || (numbers.values.size() == 1 && numbers.dims.size() <= 5));
  for (const size_t axis : {0, 1}) {
    const float number = numbers.values[axis % numbers.values.size()];
    if (kind == Binary::Kind::Add || kind == Binary::Kind::Subtract) {
      grid.shift[axis] += kind == Binary::Kind::Add ? number : -number;
      continue;
    }
    op.require(number != 0);
    const float factor = kind == Binary::Kind::Multiply ? number : 1 / number;
    grid.scale[axis] *= factor;
    grid.shift[axis] *= factor;
  }
}

View GridReader::sample(const NodeProto& op, const View& source) {
  op.require(op.hasInput(1) && holds(op.inputs[1]) && op.text("mode", "linear").ends_with("linear") &&
             op.text("padding_mode", "") == "border" && op.number("align_corners", 0) == 0);
  const Grid& grid = grids_.at(op.inputs[1]);
  const Shape shape = builder_.shape(source.value);
  const auto spans = [&](size_t axis, int pixels) {
    constexpr float kRounding = 1e-5F;
    return std::abs(grid.scale[axis] * pixels - 2) < kRounding && std::abs(grid.shift[axis] + 1) < kRounding;
  };
  op.require(grid.hasPointsLast && spans(0, shape.width) && spans(1, shape.height) &&
             source.dims.size() == 4);
  const int groups = source.dims[0];
  const int channels = source.dims[1];
  const int height = shape.height * grid.factor;
  const int width = shape.width * grid.factor;
  op.require(source.dims == Dims{groups, channels, shape.height, shape.width} &&
             grid.dims == Dims{groups, height, width, 2});
  return {builder_.add(OffsetSample{grid.factor, groups}, {source.value, grid.offsets}),
          {groups, channels, height, width}};
}

}  // namespace kakudai::onnx
