#include "codecs/decoder.h"

#include <cstring>
#include <utility>

#include "codecs/formats.h"
#include "image/orientation.h"

namespace kakudai {
namespace {

// Crops what the frame has beyond the canvas, and leaves transparent what it does not cover.
Samples placeOnCanvas(const Samples& samples, Rect frame, Size canvas) {
  const SampleLayout layout{canvas, samples.layout.channels, samples.layout.depth};
  Samples placed{layout, ByteBuffer(layout.bytes())};
  const int left = std::max(frame.x, 0);
  const int width = std::min(frame.right(), canvas.width) - left;
  for (int y = std::max(frame.y, 0); y < std::min(frame.bottom(), canvas.height); ++y) {
    std::memcpy(&placed.bytes[layout.offset(y, left)],
                &samples.bytes[samples.layout.offset(y - frame.y, left - frame.x)],
                width * layout.pixelBytes());
  }
  return placed;
}

Picture makePicture(Header header, Samples samples) {
  const Rect canvas{0, 0, header.size.width, header.size.height};
  const Rect frame = header.frame.value_or(canvas);
  if (samples.layout.size != Size{frame.width, frame.height} ||
      samples.bytes.size() != samples.layout.bytes()) {
    throw damagedPicture("its pixels and its header differ in size");
  }
  if (frame != canvas) samples = placeOnCanvas(samples, frame, header.size);
  if (header.orientation != Orientation{}) samples = turnUpright(samples, header.orientation);
  if (auto& resolution = header.metadata.resolution; resolution && header.orientation.transposed) {
    std::swap(resolution->x, resolution->y);
  }
  return {samples.layout, std::move(samples.bytes), std::move(header.metadata)};
}

}  // namespace

Decoder::Decoder(ByteBuffer file, Workers& workers)
    : file_(std::move(file)),
      workers_(workers),
      format_(recogniseFormat(file_)),
      header_(format_.inspect(file_)) {
  if (header_.size.width == 0) throw damagedPicture("it has no header");
}

bool Decoder::next() {
  if (!frames_) frames_ = format_.decode(file_, header_, workers_);
  frame_ = frames_->next();
  return frame_.has_value();
}

std::optional<ByteBuffer> Decoder::takeCoded() {
  auto* const coded = std::get_if<CodedFrame>(&frame_.value());
  if (coded == nullptr) return {};
  return std::move(coded->file);
}

Picture Decoder::takePicture() {
  return makePicture(header_, std::get<Samples>(std::exchange(frame_, std::nullopt).value()));
}

}  // namespace kakudai
