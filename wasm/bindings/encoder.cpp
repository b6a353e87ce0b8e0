#include "codecs/encoder.h"

#include "bindings/glue.h"
#include "codecs/gain_map.h"

namespace kakudai::bindings {

EMSCRIPTEN_BINDINGS(encoder) {
  value_object<Framing>("Framing")
      .field("output", &Framing::output)
      .field("window", &Framing::window)
      .field("file", &Framing::file)
      .field("place", &Framing::place);
  value_object<YuvTarget>("YuvTarget").field("matrix", &YuvTarget::matrix).field("depth", &YuvTarget::depth);
  emscripten::register_optional<YuvTarget>();
  value_object<EncoderSpec>("EncoderSpec")
      .field("format", &EncoderSpec::format)
      .field("framing", &EncoderSpec::framing)
      .field("quality", &EncoderSpec::quality)
      .field("dpi", &EncoderSpec::dpi)
      .field(
          "kept", +[](const EncoderSpec& spec) { return static_cast<int>(spec.kept); },
          +[](EncoderSpec& spec, int kept) { spec.kept = static_cast<Kept>(kept); })
      .field(
          "indexing", +[](const EncoderSpec& spec) { return static_cast<int>(spec.indexing); },
          +[](EncoderSpec& spec, int indexing) { spec.indexing = static_cast<Indexing>(indexing); })
      .field("alphaIsData", &EncoderSpec::alphaIsData)
      .field("isAnimated", &EncoderSpec::isAnimated)
      .field("plays", &EncoderSpec::plays)
      .field("yuv", &EncoderSpec::yuv);
  class_<Encoder>("Encoder")
      .constructor(+[](const Picture& source, const EncoderSpec& spec) {
        return std::make_unique<Encoder>(source, spec, workers());
      })
      .function(
          "startFrame(part, milliseconds)",
          +[](Encoder& encoder, Rect part, double milliseconds) {
            return encoder.startFrame(part, milliseconds);
          })
      .function(
          "take", +[](Encoder& encoder) { return copyOut(encoder.take()); })
      // Gives how many bytes it has put there.
      .function(
          "takeInto(target)",
          +[](Encoder& encoder, const BytesOut& target) {
            const ByteBuffer bytes = encoder.take();
            target.call<void>("set", viewOf(ByteView(bytes)));
            return static_cast<double>(bytes.size());
          })
      .function(
          "header", +[](const Encoder& encoder) { return copyOut(encoder.envelope().header); })
      .function(
          "trailer", +[](const Encoder& encoder) { return copyOut(encoder.envelope().trailer); })
      .function("flattens", &Encoder::flattens)
      .function("dropsMetadata", &Encoder::dropsMetadata)
      .function("dropsGainMap", &Encoder::dropsGainMap);
  emscripten::function(
      "declaresUnreadGainMap(start)",
      +[](const BytesIn& start) { return declaresUnreadGainMap(copyIn(start)); });
}

}  // namespace kakudai::bindings
