#include "image/decode.h"

#include <cstring>
#include <utility>

#include "image/formats/avif.h"
#include "image/formats/bmp.h"
#include "image/formats/detect.h"
#include "image/formats/gif.h"
#include "image/formats/jpeg.h"
#include "image/formats/png.h"
#include "image/formats/webp.h"
#include "image/orientation.h"
#include "image/stb.h"

namespace kakudai {
namespace {

Samples decodePng(ByteView file, int depth, Workers& workers) {
  checkPngChunks(file);
  Samples samples;
  workers.forEach(2, [&](int task) {
    if (task == 0) checkPngStream(file);
    if (task == 1) samples = decodeWithStb(file, depth);
  });
  return samples;
}

Samples decodeSamples(ByteView file, const Header& header, Workers& workers) {
  if (header.format == "png") return decodePng(file, header.depth, workers);
  if (header.format == "jpeg") return decodeWithStb(guardedJpeg(file), 8, Remainder::Refused);
  if (header.format == "gif") return decodeWithStb(plainGif(file), 8);
  return decodeWithStb(plainBmp(file), 8);
}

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

PictureSummary inspect(ByteView file) {
  const Header header = readHeader(file);
  const Size size = header.orientation.upright(header.size);
  return {header.format,   size.width,  size.height,  header.depth,
          header.animated, header.cmyk, header.lossy, header.jpegQuality};
}

Picture decode(ByteView file, Workers& workers) {
  const Header header = readHeader(file);
  return makePicture(header, decodeSamples(file, header, workers));
}

ByteBuffer prepareForCodec(ByteView file) {
  return readHeader(file).format == "webp" ? stillWebp(file) : plainAvif(file);
}

Picture adopt(ByteView file, SampleLayout layout, ByteBuffer samples) {
  return makePicture(readHeader(file), {layout, std::move(samples)});
}

}  // namespace kakudai
