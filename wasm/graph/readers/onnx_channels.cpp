#include "graph/readers/onnx_channels.h"

#include <algorithm>

#include "graph/rewrites/channel_layers.h"
#include "rounding.h"

namespace kakudai::onnx {

bool ChannelReader::endsInPlane(const View& view) const {
  const Shape shape = builder_.shape(view.value);
  return view.dims.size() > 2 && view.dims.end()[-2] == shape.height && view.dims.back() == shape.width;
}

std::vector<ValueId> ChannelReader::split(const NodeProto& op, ValueId map) {
  op.require(toIndex(op.number("axis", 0), 4) == 1);
  const int channels = builder_.shape(map).channels;
  const Dims sizes = toDims(constants_.setting(op, "split", 1));
  op.require(sizes.empty() || sizes.size() == op.outputs.size());
  const int evenSize = divideUp(channels, static_cast<int>(op.outputs.size()));
  std::vector<ValueId> parts;
  int first = 0;
  for (size_t index = 0; index < op.outputs.size(); ++index) {
    const int size = sizes.empty() ? std::min(evenSize, channels - first) : sizes[index];
    op.require(size > 0 && size <= channels - first);
    parts.push_back(sliceChannels(builder_, map, first, size));
    first += size;
  }
  return parts;
}

View ChannelReader::repeat(const NodeProto& op, const View& input) {
  Dims dims = toDims(constants_.setting(op, "", 1));
  op.require(dims.size() == input.dims.size());
  for (size_t axis = 0; axis < dims.size(); ++axis) {
    if (op.type == "Tile" || dims[axis] == 1) dims[axis] = toDim(1.0 * dims[axis] * input.dims[axis]);
  }
  if (dims == input.dims) return input;
  const Shape shape = builder_.shape(input.value);
  op.require(input.dims == Dims{1, shape.channels, 1, shape.height, shape.width} && dims[2] > 0 &&
             dims == Dims{1, shape.channels, dims[2], shape.height, shape.width});
  return {repeatChannels(builder_, input.value, dims[2]), dims};
}

View ChannelReader::replace(const NodeProto& op, const View& map, const View& part) {
  const int channels = builder_.shape(map.value).channels;
  const int count = builder_.shape(part.value).channels;
  op.require(op.text("reduction", "none") == "none" && map.dims.size() == 4 && endsInPlane(map) &&
             endsInPlane(part));
  // An index is a batch and a channel, or only a channel where the file has moved the channels first.
  const int depth = map.dims[0] == 1 ? 2 : 1;
  const Array indices = constants_.input(op, 1);
  op.require(map.dims[depth - 1] == channels && std::ssize(indices.values) == std::int64_t{count} * depth &&
             !indices.dims.empty() && indices.dims.back() == depth);
  const int first = toIndex(indices.values[depth - 1], channels);
  for (int index = 0; index < count; ++index)
    op.require(toIndex(indices.values[(index + 1) * depth - 1], channels) == first + index);

  std::vector<ValueId> parts{part.value};
  if (first > 0) parts.insert(parts.begin(), sliceChannels(builder_, map.value, 0, first));
  if (const int end = first + count; end < channels)
    parts.push_back(sliceChannels(builder_, map.value, end, channels - end));
  return {parts.size() == 1 ? part.value : builder_.add(Concat{}, std::move(parts)), map.dims};
}

View ChannelReader::normalise(const NodeProto& op, const View& input) {
  const int channels = builder_.shape(input.value).channels;
  op.require(input.dims.size() > 2 && input.dims[0] == 1 && input.dims[1] > 0 &&
             channels % input.dims[1] == 0);
  const int groups = op.type == "InstanceNormalization" ? input.dims[1] : toDim(op.number("num_groups", 0));
  const GroupNorm norm{groups, constants_.input(op, 1).values, constants_.input(op, 2).values,
                       op.number("epsilon", 1e-5F)};
  op.require(norm.epsilon > 0);
  return {addGroupNorm(builder_, input.value, norm), input.dims};
}

}  // namespace kakudai::onnx
