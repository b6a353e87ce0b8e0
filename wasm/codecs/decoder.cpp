#include "codecs/decoder.h"

#include <cstring>
#include <utility>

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

Raster makeRaster(Header header, Samples samples) {
  const Rect canvas = wholeOf(header.size);
  const Rect frame = header.frame.value_or(canvas);
  if (samples.layout.size != frame.size() || samples.bytes.size() != samples.layout.bytes()) {
    throw damagedPicture("its pixels and its header differ in size");
  }
  if (frame != canvas) samples = placeOnCanvas(samples, frame, header.size);
  if (header.orientation != Orientation{}) samples = turnUpright(samples, header.orientation);
  header.metadata.resolution = header.uprightResolution();
  return {std::move(samples), std::move(header.metadata)};
}

}  // namespace

Decoder::Decoder(const ReadSupport& reading, ByteBuffer file, Workers& workers)
    : reading_(reading), file_(std::move(file)), workers_(workers), header_(reading.inspect(file_)) {
  if (header_.size.width == 0) throw damagedPicture("it has no header");
}

Raster Decoder::still() {
  Header header = header_;
  header.hasOwnStill = false;
  Frame frame = reading_.decode(file_, header, workers_)->next();
  return makeRaster(frame.header.value_or(header), std::move(frame.samples));
}

Raster Decoder::next() {
  if (given_++ % header_.frames == 0) frames_ = reading_.decode(file_, header_, workers_);
  Frame frame = frames_->next();
  milliseconds_ = frame.milliseconds;
  return makeRaster(frame.header.value_or(header_), std::move(frame.samples));
}

}  // namespace kakudai
