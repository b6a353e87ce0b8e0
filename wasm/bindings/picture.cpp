#include "image/picture.h"

#include "bindings/glue.h"

namespace kakudai::bindings {

EMSCRIPTEN_BINDINGS(picture) {
  class_<Picture>("Picture")
      // Takes the raster's samples over.
      .constructor(+[](Raster& raster) { return std::make_unique<Picture>(std::move(raster)); })
      .function("hasAlpha", &Picture::hasAlpha)
      .function("dropColour", &Picture::dropColour)
      .function("dropAlpha", &Picture::dropAlpha)
      .function(
          "layout", +[](const Picture& picture) { return picture.layout(); })
      .function("metadata", +[](const Picture& picture) { return picture.metadata(); });
}

}  // namespace kakudai::bindings
