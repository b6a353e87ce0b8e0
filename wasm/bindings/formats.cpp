#include "codecs/formats.h"

#include <string>

#include "bindings/decoder.h"
#include "bindings/glue.h"
#include "image/bleed.h"
#include "image/pack.h"
#include "image/picture.h"

namespace kakudai::bindings {

namespace {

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

const ReadSupport& readingFor(ByteView file) { return *recogniseFormat(file).reading; }

// What only the core does with files and pictures.
EMSCRIPTEN_BINDINGS(formats) {
  emscripten::function(
      "recogniseFormat(start)",
      +[](const BytesIn& start) { return std::string(recogniseFormat(copyIn(start)).name); });
  emscripten::function(
      "colourStep(source, format, isSameFormat)",
      +[](const Metadata& source, const std::string& format, bool isSameFormat) {
        return static_cast<int>(colourStepFor(source, writingOf(format).colour, isSameFormat));
      });
  emscripten::function("rgbaOf(picture)", &rgbaOf);
  emscripten::function(
      "bleed(picture, wraps)", +[](Picture& picture, Wraps wraps) { bleed(picture, wraps, workers()); });
}

}  // namespace kakudai::bindings
