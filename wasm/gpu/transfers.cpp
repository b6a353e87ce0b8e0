#include "gpu/transfers.h"

#include "gpu/packed_pixels.h"

namespace kakudai::gpu {
namespace {

// Whichever way it copies, `result` views the arena and `first` the buffer of strips.
Call stripCall(const Recorder& recorder, ValueId value, Rect strip, int offset) {
  const int outside = std::max(-strip.x, 0);
  const Size inside{strip.width - outside, strip.height};
  const View map = recorder.view({value}, {strip.x + outside, strip.y, inside.width, inside.height});
  return {map, partOf(denseView(offset, {strip.width, strip.height}, map.channels),
                      {outside, 0, inside.width, inside.height})};
}

}  // namespace

View planesView(int offset, Size size, int channels) {
  View planes = denseView(offset, size, channels);
  planes.strides.image = planes.strides.slice * channels;
  return planes;
}

Transfers::Transfers(Library& library)
    : load_(library.use(Kernel{"load"})),
      store_(library.use(Kernel{"store"})),
      storePacked_(library.use(Kernel{"storePacked"})),
      take_(library.use(Kernel{"take"})),
      leave_(library.use(Kernel{"leave"})) {}

void Transfers::loadGate(Recorder& recorder, ValueId gate, std::span<const float> values) const {
  const View map = recorder.view({gate}, {});
  recorder.fill(load_, {map, planesView(recorder.upload(values.first(map.channels)), {1, 1}, map.channels)});
}

void Transfers::store(Recorder& recorder, const Operand& operand, Rect part, int offset) const {
  const View map = recorder.view(operand, part);
  recorder.fill(store_, {planesView(kStatusFloats + offset, map.size, map.channels), map});
}

void Transfers::storePacked(Recorder& recorder, const Operand& operand, Rect part) const {
  const View map = recorder.view(operand, part);
  recorder.fill(storePacked_, {.result = planesView(kStatusFloats, map.size, 1),
                               .first = map,
                               .low = kPackedZero,
                               .high = kPackedSteps});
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

}  // namespace kakudai::gpu
