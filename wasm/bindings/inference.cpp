#include "inference.h"

#include "bindings/glue.h"
#include "error.h"

namespace kakudai::bindings {

namespace {

// One tensor outside any job. With no gates given, it finds its own.
std::unique_ptr<Inference> makeInference(const Geometry& geometry, Size size, const FloatsIn& input,
                                         const FloatsIn& gates) {
  auto inference = std::make_unique<Inference>(
      Inference{.channels = geometry.channels, .size = size, .input = copyIn(input), .gates = copyIn(gates)});
  if (!inference->gates.empty()) inference->gateMode = GateMode::Frozen;
  inference->makeRoom(geometry);
  return inference;
}

void setOutput(Inference& inference, const FloatsIn& values) {
  if (values["length"].as<std::size_t>() != inference.output.size()) {
    throw Error("unsupported-model", "The model's result for a tile does not have the size that it should.");
  }
  viewOf(std::span(inference.output)).call<void>("set", values);
}

}  // namespace

EMSCRIPTEN_BINDINGS(inference) {
  class_<Inference>("Inference")
      .constructor(&makeInference)
      .function(
          "network", +[](const Inference& inference) { return inference.network; })
      .function(
          "computesGates", +[](const Inference& inference) { return inference.gateMode != GateMode::Frozen; })
      .function(
          "size", +[](const Inference& inference) { return inference.size; })
      .function(
          "input", +[](const Inference& inference) { return copyOut(inference.input); })
      .function(
          "gates", +[](const Inference& inference) { return copyOut(inference.gates); })
      .function(
          "output", +[](const Inference& inference) { return copyOut(inference.output); })
      .function("setOutput(values)", &setOutput);
}

}  // namespace kakudai::bindings
