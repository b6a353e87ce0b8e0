#include "schedule/network.h"

#include <memory>
#include <string>

#include "bindings/glue.h"
#include "bindings/graph_transfer.h"
#include "graph/builder.h"
#include "graph/measure.h"
#include "graph/readers/ncnn_reader.h"
#include "graph/readers/onnx_description.h"
#include "graph/readers/onnx_reader.h"
#include "graph/rewrites/mixed_weights.h"
#include "graph/rewrites/picture_form.h"

namespace kakudai::bindings {

namespace {

std::shared_ptr<Network> fromNcnn(const BytesIn& param, const BytesIn& bin) {
  return std::make_shared<Network>(readNcnn(asText(copyIn(param)), asText(copyIn(bin))));
}

std::shared_ptr<Network> fromOnnx(const BytesIn& file) {
  return std::make_shared<Network>(readOnnx(asText(copyIn(file))));
}

std::shared_ptr<Network> fromReceived(GraphReceiver& receiver, ValueId output) {
  return std::make_shared<Network>(keepNeeded(std::move(receiver.graph), output));
}

std::shared_ptr<Network> adapted(const Network& network, const PictureForm& form) {
  return std::make_shared<Network>(adapt(network.graph, form));
}

std::shared_ptr<Network> mixed(const Network& network, const Network& other, float share) {
  return std::make_shared<Network>(mixWeights(network.graph, other.graph, share));
}

}  // namespace

EMSCRIPTEN_BINDINGS(network) {
  value_object<OnnxDescription>("OnnxDescription")
      .field("input", &OnnxDescription::input)
      .field("output", &OnnxDescription::output)
      .field("float16", &OnnxDescription::float16)
      .field("channelsLast", &OnnxDescription::channelsLast)
      .field("channels", &OnnxDescription::channels)
      .field("height", &OnnxDescription::height)
      .field("width", &OnnxDescription::width)
      .field("batchName", &OnnxDescription::batchName)
      .field("heightName", &OnnxDescription::heightName)
      .field("widthName", &OnnxDescription::widthName);
  value_object<PictureForm>("PictureForm")
      .field("inputRange", &PictureForm::inputRange)
      .field("outputRange", &PictureForm::outputRange)
      .field("bgr", &PictureForm::bgr)
      .field("addsInput", &PictureForm::addsInput);
  constexpr emscripten::nonnull<emscripten::ret_val> kNeverNull;
  class_<Network>("Network")
      .smart_ptr<std::shared_ptr<Network>>("SharedNetwork")
      .function(
          "geometry", +[](const Network& network) { return network.geometry; })
      .function(
          "multiplyAdds", +[](const Network& network) { return multiplyAddsPerPixel(network.graph); })
      .function("adapted(form)", &adapted, kNeverNull)
      .function("mixedWith(other, share)", &mixed, kNeverNull)
      .function(
          "nodeCount", +[](const Network& network) { return network.graph.nodes.size(); })
      .function(
          "node(index)",
          +[](const Network& network, int index) { return lendNode(network.graph.nodes.at(index)); });
  class_<GraphReceiver>("GraphReceiver")
      .constructor()
      .function("add(node)", &GraphReceiver::add)
      .function("finish(output)", &fromReceived, kNeverNull);

  emscripten::function("readNcnn(param, bin)", &fromNcnn, kNeverNull);
  emscripten::function("readOnnx(file)", &fromOnnx, kNeverNull);
  emscripten::function(
      "describeOnnx(file)", +[](const BytesIn& file) { return describeOnnx(asText(copyIn(file))); });
}

}  // namespace kakudai::bindings
