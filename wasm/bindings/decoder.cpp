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
      .field("lossy", &PictureSummary::lossy)
      .field("jpegQuality", &PictureSummary::jpegQuality)
      .field("resolution", &PictureSummary::resolution);
  class_<Raster>("Raster")
      .constructor(+[](const SampleLayout& layout, const BytesIn& samples, const Metadata& metadata) {
        Header().setSize(layout.size.width, layout.size.height);
        return std::make_unique<Raster>(Raster{{layout, copyIn(samples)}, metadata});
      })
      .function(
          "layout", +[](const Raster& raster) { return raster.samples.layout; })
      .function(
          "metadata", +[](const Raster& raster) { return raster.metadata; })
      .function(
          "setProfile(profile)",
          +[](Raster& raster, const BytesIn& profile) { raster.metadata.profile = copyIn(profile); })
      .function(
          "replaceWithSrgb(channels, samples)",
          +[](Raster& raster, int channels, const BytesIn& samples) {
            // Freed first, so that the heap does not hold both.
            raster.samples.bytes = ByteBuffer();
            raster.samples.bytes = copyIn(samples);
            raster.samples.layout.channels = channels;
            raster.metadata.model = ColourModel::Rgb;
            raster.metadata.profile.clear();
            raster.metadata.colourChunks.clear();
          })
      .function(
          "rows(y, count)", +[](const Raster& raster, int y, int count) {
            const auto& [layout, bytes] = raster.samples;
            return copyOut(ByteView(bytes).subspan(layout.offset(y, 0), count * layout.rowBytes()));
          });
  class_<Decoder>("Decoder")
      .constructor(+[](const BytesIn& bytes) {
        ByteBuffer file = copyIn(bytes);
        const ReadSupport& reading = readingFor(file);
        return std::make_unique<Decoder>(reading, std::move(file), workers());
      })
      .function("summary", &summaryOf)
      .function("still", &Decoder::still, emscripten::return_value_policy::take_ownership())
      .function("next", &Decoder::next, emscripten::return_value_policy::take_ownership())
      .function("milliseconds", &Decoder::milliseconds);
}

}  // namespace kakudai::bindings
