// With the core's bindings of values, this makes the module that converts colour.
#include "bindings/glue.h"
#include "image/colour/on_demand/profiles.h"
#include "image/colour/on_demand/srgb_converter.h"

namespace kakudai::bindings {

EMSCRIPTEN_BINDINGS(colour) {
  emscripten::function(
      "makeProfile(metadata)", +[](const Metadata& metadata) { return copyOut(makeProfile(metadata)); });
  class_<SrgbConverter>("SrgbConverter")
      .constructor<const SampleLayout&, const Metadata&>()
      .function(
          "conversion",
          +[](const SrgbConverter& converter) { return static_cast<int>(converter.conversion()); })
      .function("resultChannels", &SrgbConverter::resultChannels)
      .function(
          "convert(samples)", +[](const SrgbConverter& converter, const BytesIn& samples) {
            return copyOut(converter.convert(copyIn(samples)));
          });
}

}  // namespace kakudai::bindings
