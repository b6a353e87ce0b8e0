#include "gpu/layers/transfers.h"

namespace kakudai::gpu {
namespace {

View planesView(int offset, Size size, int channels) {
  View planes = denseView(offset, size, channels);
  planes.strides.image = planes.strides.slice * channels;
  return planes;
}

// Its result is in the arena, and its first view among the strips.
Call stripCall(const Recorder& recorder, ValueId value, Rect strip, int offset) {
  const int outside = std::max(-strip.x, 0);
  const Size inside{strip.width - outside, strip.height};
  const View map = recorder.view({value}, {strip.x + outside, strip.y, inside.width, inside.height});
  return {map, partOf(denseView(offset, {strip.width, strip.height}, map.channels),
                      {outside, 0, inside.width, inside.height})};
}

}  // namespace

Transfers::Transfers(Library& library)
    : load_(library.use({"load"})),
      store_(library.use({"store"})),
      take_(library.use({"take"})),
      leave_(library.use({"leave"})) {}

void Transfers::loadGate(Recorder& recorder, ValueId gate, std::span<const float> values) const {
  const View map = recorder.view({gate}, {});
  recorder.fill(load_, {map, planesView(recorder.upload(values.first(map.channels)), {1, 1}, map.channels)});
}

void Transfers::store(Recorder& recorder, const Operand& operand, Rect part, int offset) const {
  const View map = recorder.view(operand, part);
  recorder.fill(store_, {planesView(kStatusFloats + offset, map.size, map.channels), map});
}

void Transfers::takeStrip(Recorder& recorder, ValueId value, Rect strip, int offset) const {
  recorder.fill(take_, stripCall(recorder, value, strip, offset));
}

void Transfers::leaveStrip(Recorder& recorder, ValueId value, Rect strip, int offset) const {
  recorder.fill(leave_, stripCall(recorder, value, strip, offset));
}

void uploadInput(Recorder& recorder, const Inference& inference) {
  const Rect part = recorder.schedule().regions[0].stored();
  const Size size = inference.size;
  for (int plane = 0; plane < inference.batch * inference.channels; ++plane) {
    for (int y = part.y; y < part.bottom(); ++y)
      recorder.upload(
          std::span(inference.input).subspan((plane * size.height + y) * size.width + part.x, part.width));
  }
}

Layer makeLayer(const Input& input, const LayerSource& source) {
  return {[kernel = source.library.use({"load"}), channels = input.channels](Recorder& recorder, Rect part) {
            const Rect all = recorder.schedule().regions[0].stored();
            const View planes = planesView(0, {all.width, all.height}, channels);
            recorder.fill(kernel, {recorder.view({}, part), partOf(planes, {part.x - all.x, part.y - all.y,
                                                                            part.width, part.height})});
          },
          Recorder::kVectorWork};
}

}  // namespace kakudai::gpu
