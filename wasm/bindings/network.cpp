#include "schedule/network.h"

#include <memory>
#include <string>

#include "bindings/glue.h"
#include "graph/readers/ncnn_reader.h"
#include "graph/readers/onnx_description.h"
#include "graph/readers/onnx_reader.h"
#include "graph/rewrites/enlarged_input.h"
#include "graph/writer/onnx_writer.h"

namespace kakudai::bindings {

namespace {

std::shared_ptr<Network> networkOf(Graph graph, bool addsInput) {
  if (addsInput) addEnlargedInput(graph);
  return std::make_shared<Network>(std::move(graph));
}

std::shared_ptr<Network> fromNcnn(const BytesIn& param, const BytesIn& bin, bool addsInput) {
  return networkOf(readNcnn(asText(copyIn(param)), asText(copyIn(bin))), addsInput);
}

std::shared_ptr<Network> fromOnnx(const BytesIn& file, bool addsInput) {
  return networkOf(readOnnx(asText(copyIn(file))), addsInput);
}

BytesOut toOnnx(const Network& network, OnnxOptions options) {
  const std::string file = writeOnnx(network.graph, options);
  return copyOut(ByteView(reinterpret_cast<const std::uint8_t*>(file.data()), file.size()));
}

}  // namespace

EMSCRIPTEN_BINDINGS(network) {
  value_object<OnnxOptions>("OnnxOptions")
      .field("frozenGates", &OnnxOptions::frozenGates)
      .field("float16", &OnnxOptions::float16);
  value_object<OnnxDescription>("OnnxDescription")
      .field("input", &OnnxDescription::input)
      .field("output", &OnnxDescription::output)
      .field("float16", &OnnxDescription::float16)
      .field("channels", &OnnxDescription::channels)
      .field("height", &OnnxDescription::height)
      .field("width", &OnnxDescription::width)
      .field("batchName", &OnnxDescription::batchName)
      .field("heightName", &OnnxDescription::heightName)
      .field("widthName", &OnnxDescription::widthName);
  class_<Network>("Network")
      .smart_ptr<std::shared_ptr<Network>>("SharedNetwork")
      .function(
          "geometry", +[](const Network& network) { return network.geometry; })
      .function("writeOnnx(options)", &toOnnx);

  constexpr emscripten::nonnull<emscripten::ret_val> kNeverNull;
  emscripten::function("readNcnn(param, bin, addsInput)", &fromNcnn, kNeverNull);
  emscripten::function("readOnnx(file, addsInput)", &fromOnnx, kNeverNull);
  emscripten::function(
      "describeOnnx(file)", +[](const BytesIn& file) { return describeOnnx(asText(copyIn(file))); });
}

}  // namespace kakudai::bindings
