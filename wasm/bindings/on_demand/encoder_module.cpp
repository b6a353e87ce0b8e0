// With the core's bindings of values, this makes a module that writes one format.
#include "bindings/glue.h"
#include "codecs/on_demand/module.h"

namespace kakudai::bindings {

EMSCRIPTEN_BINDINGS(writer) {
  class_<FileWriter>("FileWriter")
      .constructor(&openModuleWriter)
      .function("startFrame(spec)", &FileWriter::startFrame)
      .function(
          "write(rows)", +[](FileWriter& writer, const BytesIn& rows) { writer.write(copyIn(rows)); })
      .function("finish", +[](FileWriter& writer) { return copyOut(writer.finish()); });
}

}  // namespace kakudai::bindings
