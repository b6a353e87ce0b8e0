#include "codecs/encoder.h"

#include <string>

#include "bindings/glue.h"

namespace kakudai::bindings {

EMSCRIPTEN_BINDINGS(encoder) {
  class_<Encoder>("Encoder")
      .constructor(+[](const Picture& source, const std::string& format, Size size, double scale) {
        return std::make_unique<Encoder>(source, format, size, scale, pool());
      })
      .function(
          "take", +[](Encoder& encoder) { return copyOut(encoder.sink().take()); })
      .function(
          "complete(file)",
          +[](Encoder& encoder, const BytesIn& file) { return copyOut(encoder.complete(copyIn(file))); })
      .function("savesAsGrey", &Encoder::savesAsGrey)
      .function("flattens", &Encoder::flattens)
      .function("keepsColourSpace", &Encoder::keepsColourSpace);
}

}  // namespace kakudai::bindings
