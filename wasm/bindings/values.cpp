#include "bindings/glue.h"
#include "codecs/format.h"

namespace kakudai::bindings {

namespace {

template <ByteBuffer Metadata::* field>
BytesIn getBytes(const Metadata& metadata) {
  return BytesIn(copyOut(metadata.*field));
}

template <ByteBuffer Metadata::* field>
void setBytes(Metadata& metadata, const BytesIn& bytes) {
  metadata.*field = copyIn(bytes);
}

// Of PNG's colour chunks, only this has a counterpart in other formats.
BytesIn getCodes(const Metadata& metadata) {
  const auto codes = metadata.colourChunks.find("cICP");
  return BytesIn(copyOut(codes == metadata.colourChunks.end() ? ByteView() : codes->second));
}

void setCodes(Metadata& metadata, const BytesIn& bytes) {
  if (ByteBuffer codes = copyIn(bytes); !codes.empty()) metadata.colourChunks["cICP"] = std::move(codes);
}

}  // namespace

// What passes between JavaScript, the core and the codecs' modules.
EMSCRIPTEN_BINDINGS(values) {
  emscripten::register_type<BytesIn>("Uint8Array");
  emscripten::register_type<BytesOut>("Uint8Array<ArrayBuffer>");
  emscripten::register_type<FloatsIn>("Float32Array");
  emscripten::register_type<FloatsOut>("Float32Array<ArrayBuffer>");
  value_object<Size>("Size").field("width", &Size::width).field("height", &Size::height);
  value_object<Rect>("Rect")
      .field("x", &Rect::x)
      .field("y", &Rect::y)
      .field("width", &Rect::width)
      .field("height", &Rect::height);
  value_object<SampleLayout>("SampleLayout")
      .field("size", &SampleLayout::size)
      .field("channels", &SampleLayout::channels)
      .field("depth", &SampleLayout::depth);
  value_object<Resolution>("Resolution")
      .field("x", &Resolution::x)
      .field("y", &Resolution::y)
      .field("absolute", &Resolution::absolute);
  emscripten::register_optional<Resolution>();
  value_object<Metadata>("Metadata")
      .field("profile", &getBytes<&Metadata::profile>, &setBytes<&Metadata::profile>)
      .field("exif", &getBytes<&Metadata::exif>, &setBytes<&Metadata::exif>)
      .field("xmp", &getBytes<&Metadata::xmp>, &setBytes<&Metadata::xmp>)
      .field("colourCodes", &getCodes, &setCodes)
      .field("resolution", &Metadata::resolution);
  value_object<FrameSpec>("FrameSpec")
      .field("canvas", &FrameSpec::canvas)
      .field("part", &FrameSpec::part)
      .field("index", &FrameSpec::index)
      .field("count", &FrameSpec::count)
      .field("milliseconds", &FrameSpec::milliseconds)
      .field("plays", &FrameSpec::plays);
  value_object<SinkSpec>("SinkSpec")
      .field("layout", &SinkSpec::layout)
      .field("quality", &SinkSpec::quality)
      .field("metadata", &SinkSpec::metadata)
      .field("frame", &SinkSpec::frame);
}

}  // namespace kakudai::bindings
