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

EMSCRIPTEN_DECLARE_VAL_TYPE(Chunks);

Chunks getChunks(const Metadata& metadata) {
  Chunks chunks(val::object());
  for (const auto& [name, data] : metadata.colourChunks) chunks.set(name, copyOut(data));
  return chunks;
}

void setChunks(Metadata& metadata, const Chunks& chunks) {
  const val names = val::global("Object").call<val>("keys", chunks);
  for (int index = 0; index < names["length"].as<int>(); ++index)
    metadata.colourChunks[names[index].as<std::string>()] = copyIn(BytesIn(chunks[names[index]]));
}

}  // namespace

// What passes between JavaScript, the core and the codecs' modules.
EMSCRIPTEN_BINDINGS(values) {
  emscripten::register_type<BytesIn>("Uint8Array");
  emscripten::register_type<BytesOut>("Uint8Array<ArrayBuffer>");
  emscripten::register_type<FloatsIn>("Float32Array");
  emscripten::register_type<FloatsOut>("Float32Array<ArrayBuffer>");
  emscripten::register_type<Chunks>("Record<string, Uint8Array>");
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
      .field("palette", &getBytes<&Metadata::palette>, &setBytes<&Metadata::palette>)
      .field("colourChunks", &getChunks, &setChunks)
      .field(
          "model", +[](const Metadata& metadata) { return static_cast<int>(metadata.model); },
          +[](Metadata& metadata, int model) { metadata.model = static_cast<ColourModel>(model); })
      .field("resolution", &Metadata::resolution);
  value_object<FrameSpec>("FrameSpec")
      .field("canvas", &FrameSpec::canvas)
      .field("part", &FrameSpec::part)
      .field("index", &FrameSpec::index)
      .field("isAnimated", &FrameSpec::isAnimated)
      .field("milliseconds", &FrameSpec::milliseconds)
      .field("plays", &FrameSpec::plays);
  value_object<SinkSpec>("SinkSpec")
      .field("layout", &SinkSpec::layout)
      .field("alphaIsData", &SinkSpec::alphaIsData)
      .field("quality", &SinkSpec::quality)
      .field("metadata", &SinkSpec::metadata)
      .field("frame", &SinkSpec::frame);
}

}  // namespace kakudai::bindings

// Emscripten demangles the type of an exception that reaches JavaScript. The real demangler would be a
// twentieth of the core's download, so this one declines, and the name stays mangled.
// NOLINTNEXTLINE(bugprone-reserved-identifier, readability-identifier-naming)
extern "C" char* __cxa_demangle(const char* /*name*/, char* /*buffer*/, std::size_t* /*length*/,
                                int* status) {
  constexpr int kInvalidName = -2;
  *status = kInvalidName;
  return nullptr;
}
