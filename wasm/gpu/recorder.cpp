#include "gpu/recorder.h"

#include <utility>

namespace kakudai::gpu {
namespace {

template <typename T>
void append(std::span<const T> values, std::vector<std::uint8_t>& bytes) {
  const auto* const first = reinterpret_cast<const std::uint8_t*>(values.data());
  bytes.insert(bytes.end(), first, first + values.size_bytes());
}

}  // namespace

View denseView(int offset, Size size, int channels) {
  const int area = size.width * size.height;
  return {{1, size.width, area, area * slicesOf(channels)}, size, {}, offset, channels};
}

View partOf(View view, Rect part) {
  view.offset += part.x * view.strides.x + part.y * view.strides.y;
  view.size = {part.width, part.height};
  return view;
}

Part partFor(const View& view) {
  return {view.offset, view.strides.y, view.strides.slice, slicesOf(view.channels)};
}

View Recorder::view(const Operand& operand, Rect part) const {
  const auto offsetOf = [&](ValueId value) {
    return static_cast<int>(schedule_.arena.offsets[value] / kSliceChannels);
  };
  const Shape& shape = schedule_.shapes[operand.value];
  const Rect stored = schedule_.regions[operand.value].stored();
  View all = denseView(offsetOf(operand.value), {stored.width, stored.height}, shape.channels);
  if (operand.channelScale) all.channelScale = offsetOf(*operand.channelScale);
  if (!shape.spatial) {
    all.strides = {.slice = 1};
    return all;
  }
  return partOf(all, {part.x + operand.crop.left - stored.x, part.y + operand.crop.top - stored.y, part.width,
                      part.height});
}

View Recorder::viewRead(const Operand& operand, const Window& window, Rect result) const {
  const Rect read = schedule_.partRead(operand, window, result);
  View part = view(operand, read);
  part.origin = {window.firstTap(result.x) - read.x, window.firstTap(result.y) - read.y};
  return part;
}

int Recorder::upload(std::span<const float> values) {
  const auto offset = static_cast<int>(program_.upload.size() / sizeof(float));
  append(values, program_.upload);
  return offset;
}

void Recorder::dispatch(int kernel, const Call& call, double work, int images) {
  const Size extent = call.extent;
  if (extent.width <= 0 || extent.height <= 0) return;
  program_.dispatches.push_back({kernel, setting_.step, setting_.section,
                                 static_cast<int>(calls_.size()) * kCallBytes, extent, call.slices, images,
                                 work * extent.width * extent.height * call.slices * images});
  calls_.push_back(call);
}

void Recorder::fill(int kernel, Call call, double work) {
  call.extent = call.result.size;
  call.slices = slicesOf(call.result.channels);
  dispatch(kernel, call, work);
}

Program Recorder::finish(int downloadFloats, int firstHalves, float largestValue) {
  for (Call& call : calls_) {
    call.halfWeights += firstHalves;
    call.largestValue = largestValue;
  }
  const int firstCall = roundUp(static_cast<int>(program_.upload.size()), kCallBytes);
  program_.upload.resize(firstCall);
  append<Call>(calls_, program_.upload);
  for (Dispatch& dispatch : program_.dispatches) dispatch.call += firstCall;
  program_.downloadFloats = downloadFloats;
  return std::move(program_);
}

}  // namespace kakudai::gpu
