// With the core's bindings of values, this makes the module that writes a graph for ONNX Runtime.
#include "bindings/graph_transfer.h"
#include "graph/writer/onnx_writer.h"

namespace kakudai::bindings {
namespace {

BytesOut writeReceived(const GraphReceiver& receiver, OnnxOptions options) {
  const std::string file = writeOnnx(receiver.graph, options);
  return copyOut(ByteView(reinterpret_cast<const std::uint8_t*>(file.data()), file.size()));
}

}  // namespace

EMSCRIPTEN_BINDINGS(onnxWriter) {
  value_object<OnnxOptions>("OnnxOptions")
      .field("frozenGates", &OnnxOptions::frozenGates)
      .field("float16", &OnnxOptions::float16);
  class_<GraphReceiver>("OnnxWriter")
      .constructor()
      .function("add(node)", &GraphReceiver::add)
      .function("write(options)", &writeReceived);
}

}  // namespace kakudai::bindings
