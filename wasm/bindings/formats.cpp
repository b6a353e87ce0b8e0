#include "codecs/formats.h"

#include <cstring>
#include <string>

#include "bindings/decoder.h"
#include "bindings/glue.h"
#include "image/bleed.h"
#include "image/conversions.h"
#include "image/pack.h"
#include "image/picture.h"

namespace kakudai::bindings {

namespace {

// Samples from outside, whose rows may be padded and whose depth may not be filled.
struct ForeignLayout {
  SampleLayout layout;
  int rowBytes;
  int bits;
  bool premultiplied;
};

Picture adoptPicture(const ForeignLayout& foreign, const BytesIn& bytes, const Metadata& metadata) {
  const SampleLayout& layout = foreign.layout;
  Header header{.metadata = metadata};
  header.setSize(layout.size.width, layout.size.height);
  Samples samples{layout, copyIn(bytes)};
  const std::size_t stride = foreign.rowBytes;
  if (stride < layout.rowBytes() || samples.bytes.size() < stride * layout.size.height)
    throw truncatedPicture();
  for (int y = 1; y < layout.size.height; ++y)
    std::memmove(&samples.bytes[layout.offset(y, 0)], &samples.bytes[y * stride], layout.rowBytes());
  samples.bytes.resize(layout.bytes());
  fillDepth(samples, foreign.bits);
  if (foreign.premultiplied) unpremultiply(samples);
  if (const auto codes = header.metadata.colourChunks.extract("cICP"))
    header.setColourCodes(codes.mapped().at(0), codes.mapped().at(1));
  return {layout, std::move(samples.bytes), std::move(header.metadata)};
}

BytesOut rgbaOf(const Picture& picture) {
  const SampleLayout layout{picture.size(), 4};
  ByteBuffer rgba(layout.bytes());
  std::vector<Pixel> row(layout.size.width);
  for (int y = 0; y < layout.size.height; ++y) {
    picture.readRow(y, 0, layout.size.width, row.data());
    packRow(row.data(), layout, false, &rgba[layout.offset(y, 0)]);
  }
  return copyOut(rgba);
}

}  // namespace

const Reading& readingFor(ByteView file) { return *recogniseFormat(file).reading; }

// What only the core does with files and pictures.
EMSCRIPTEN_BINDINGS(formats) {
  value_object<ForeignLayout>("ForeignLayout")
      .field("layout", &ForeignLayout::layout)
      .field("rowBytes", &ForeignLayout::rowBytes)
      .field("bits", &ForeignLayout::bits)
      .field("premultiplied", &ForeignLayout::premultiplied);
  emscripten::function(
      "recogniseFormat(start)",
      +[](const BytesIn& start) { return std::string(recogniseFormat(copyIn(start)).name); });
  emscripten::function(
      "checkSize(width, height)", +[](double width, double height) { Header().setSize(width, height); });
  emscripten::function("adoptPicture(foreign, samples, metadata)", &adoptPicture,
                       emscripten::return_value_policy::take_ownership());
  emscripten::function("rgbaOf(picture)", &rgbaOf);
  emscripten::function(
      "bleed(picture, wraps)", +[](Picture& picture, bool wraps) { bleed(picture, wraps, workers()); });
}

}  // namespace kakudai::bindings
