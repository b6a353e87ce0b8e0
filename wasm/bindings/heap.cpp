#include <malloc.h>

#include "bindings/glue.h"

namespace kakudai::bindings {

EMSCRIPTEN_BINDINGS(heap) {
  // mallinfo's fields are signed, and the heap can pass 2 GB.
  emscripten::function("allocatedBytes", +[] { return static_cast<unsigned>(mallinfo().uordblks); });
}

}  // namespace kakudai::bindings
