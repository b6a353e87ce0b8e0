#include "codecs/decoder.h"

#include "bindings/decoder.h"
#include "bindings/glue.h"

namespace kakudai::bindings {

namespace {

// What a caller needs of a header to plan a job. The size is upright.
struct PictureSummary {
  Size size;
  int frames;
  bool hasOwnStill;
  bool paged;
  int plays;
  bool cmyk;
  bool lossy;
  int jpegQuality;
  std::optional<Resolution> resolution;
};

PictureSummary summaryOf(const Decoder& decoder) {
  const Header& header = decoder.header();
  return {header.orientation.upright(header.size),
          header.frames,
          header.hasOwnStill,
          header.paged,
          header.plays,
          header.cmyk,
          header.lossy,
          header.jpegQuality,
          header.uprightResolution()};
}

}  // namespace

EMSCRIPTEN_BINDINGS(decoder) {
  value_object<PictureSummary>("PictureSummary")
      .field("size", &PictureSummary::size)
      .field("frames", &PictureSummary::frames)
      .field("hasOwnStill", &PictureSummary::hasOwnStill)
      .field("paged", &PictureSummary::paged)
      .field("plays", &PictureSummary::plays)
      .field("cmyk", &PictureSummary::cmyk)
      .field("lossy", &PictureSummary::lossy)
      .field("jpegQuality", &PictureSummary::jpegQuality)
      .field("resolution", &PictureSummary::resolution);
  class_<Decoder>("Decoder")
      .constructor(+[](const BytesIn& bytes) {
        ByteBuffer file = copyIn(bytes);
        const Reading& reading = readingFor(file);
        return std::make_unique<Decoder>(reading, std::move(file), workers());
      })
      .function("summary", &summaryOf)
      .function("still", &Decoder::still, emscripten::return_value_policy::take_ownership())
      .function("next", &Decoder::next, emscripten::return_value_policy::take_ownership())
      .function("milliseconds", &Decoder::milliseconds);
}

}  // namespace kakudai::bindings
