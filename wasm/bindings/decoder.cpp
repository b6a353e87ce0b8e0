#include "codecs/decoder.h"

#include <string>

#include "bindings/glue.h"

namespace kakudai::bindings {

namespace {

// What a caller needs of a header to plan a job. The size is upright.
struct PictureSummary {
  std::string format;
  Size size;
  int depth;
  bool animated;
  bool cmyk;
  bool lossy;
  int jpegQuality;
};

PictureSummary summaryOf(const Decoder& decoder) {
  const Header& header = decoder.header();
  return {decoder.format(),  header.orientation.upright(header.size),
          header.depth,      header.animated,
          header.cmyk,       header.lossy,
          header.jpegQuality};
}

EMSCRIPTEN_DECLARE_VAL_TYPE(CodedBytes);

CodedBytes takeCoded(Decoder& decoder) {
  const std::optional<ByteBuffer> coded = decoder.takeCoded();
  return CodedBytes(coded ? val(copyOut(*coded)) : val::undefined());
}

}  // namespace

EMSCRIPTEN_BINDINGS(decoder) {
  emscripten::register_type<CodedBytes>("Uint8Array<ArrayBuffer> | undefined");
  value_object<PictureSummary>("PictureSummary")
      .field("format", &PictureSummary::format)
      .field("size", &PictureSummary::size)
      .field("depth", &PictureSummary::depth)
      .field("animated", &PictureSummary::animated)
      .field("cmyk", &PictureSummary::cmyk)
      .field("lossy", &PictureSummary::lossy)
      .field("jpegQuality", &PictureSummary::jpegQuality);
  value_object<SampleLayout>("SampleLayout")
      .field("size", &SampleLayout::size)
      .field("channels", &SampleLayout::channels)
      .field("depth", &SampleLayout::depth);
  class_<Decoder>("Decoder")
      .constructor(+[](const BytesIn& file) { return std::make_unique<Decoder>(copyIn(file), pool()); })
      .function("summary", &summaryOf)
      .function("next", &Decoder::next)
      .function("takeCoded", &takeCoded)
      .function(
          "supply(layout, samples)",
          +[](Decoder& decoder, SampleLayout layout, const BytesIn& samples) {
            decoder.supply({layout, copyIn(samples)});
          })
      .function("takePicture", &Decoder::takePicture, emscripten::return_value_policy::take_ownership());
}

}  // namespace kakudai::bindings
