#include "image/picture.h"

#include "bindings/glue.h"
#include "image/bleed.h"

namespace kakudai::bindings {

EMSCRIPTEN_BINDINGS(picture) {
  class_<Picture>("Picture")
      .function("hasAlpha", &Picture::hasAlpha)
      .function("dropAlpha", &Picture::dropAlpha)
      .function("bleed(wraps)", +[](Picture& picture, bool wraps) { bleed(picture, wraps, pool()); });
}

}  // namespace kakudai::bindings
