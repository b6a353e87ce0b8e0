// With the core's bindings of values, pictures and decoders, this makes a module that reads one format.
#include "bindings/decoder.h"
#include "bindings/glue.h"
#include "codecs/on_demand/module.h"

namespace kakudai::bindings {

Workers& workers() {
  static Workers inTurn;
  return inTurn;
}

const ReadSupport& readingFor(ByteView /*file*/) { return kModuleReadSupport; }

}  // namespace kakudai::bindings
