#include "image/picture.h"

#include "bindings/glue.h"

namespace kakudai::bindings {

EMSCRIPTEN_BINDINGS(picture) {
  class_<Picture>("Picture")
      .function("hasAlpha", &Picture::hasAlpha)
      .function("dropAlpha", &Picture::dropAlpha)
      .function(
          "layout", +[](const Picture& picture) { return picture.layout(); })
      .function(
          "metadata", +[](const Picture& picture) { return picture.metadata(); })
      .function("samples", +[](const Picture& picture) { return copyOut(picture.samples()); });
}

}  // namespace kakudai::bindings
