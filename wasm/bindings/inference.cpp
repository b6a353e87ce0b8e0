#include "inference.h"

#include <algorithm>

#include "bindings/glue.h"
#include "error.h"
#include "upscale/finite.h"

namespace kakudai::bindings {

namespace {

// One tensor outside any job. With no gates given, it finds its own.
std::unique_ptr<Inference> makeInference(const Geometry& geometry, Size size, const FloatsIn& input,
                                         const FloatsIn& gates) {
  auto inference = std::make_unique<Inference>(
      Inference{.channels = geometry.channels, .size = size, .input = copyIn(input), .gates = copyIn(gates)});
  if (!inference->gates.empty()) inference->gateMode = GateMode::Frozen;
  inference->wantAll(geometry);
  inference->allocateOutput(geometry);
  return inference;
}

// Its output is the gates for this tensor.
std::unique_ptr<Inference> makeSampling(const Geometry& geometry, Size size, const FloatsIn& input) {
  auto inference = std::make_unique<Inference>(Inference{
      .gateMode = GateMode::Sample, .channels = geometry.channels, .size = size, .input = copyIn(input)});
  inference->allocateOutput(geometry);
  return inference;
}

// The same tile with no neighbours, so that running it touches no job's halos.
std::unique_ptr<Inference> copyAlone(const Inference& inference) {
  auto copy = std::make_unique<Inference>(inference);
  copy->place = {};
  return copy;
}

// Takes the network's whole result, of this size.
void setOutput(Inference& inference, const FloatsIn& values, Size size) {
  const Rect wanted = inference.wanted;
  const std::vector<float> all = copyIn(values);
  if (std::ssize(all) != std::int64_t{inference.channels} * size.width * size.height ||
      wanted.right() > size.width || wanted.bottom() > size.height) {
    throw Error("unsupported-model", "The model's result for a tile does not have the size that it should.");
  }
  auto to = inference.output.begin();
  for (int channel = 0; channel < inference.channels; ++channel) {
    for (int y = wanted.y; y < wanted.bottom(); ++y) {
      to = std::copy_n(&all[(channel * size.height + y) * size.width + wanted.x], wanted.width, to);
    }
  }
}

}  // namespace

EMSCRIPTEN_BINDINGS(inference) {
  value_object<GridPlace>("GridPlace")
      .field("grid", &GridPlace::grid)
      .field("column", &GridPlace::column)
      .field("row", &GridPlace::row)
      .field("columns", &GridPlace::columns)
      .field("rows", &GridPlace::rows)
      .field("inferencesPerTile", &GridPlace::inferencesPerTile)
      .field("handsAcross", &GridPlace::handsAcross);
  class_<Inference>("Inference")
      .constructor(&makeInference)
      .constructor(&makeSampling)
      .function(
          "network", +[](const Inference& inference) { return inference.network; })
      .function(
          "computesGates", +[](const Inference& inference) { return inference.gateMode != GateMode::Frozen; })
      .function(
          "samplesGates", +[](const Inference& inference) { return inference.gateMode == GateMode::Sample; })
      .function(
          "place", +[](const Inference& inference) { return inference.place; })
      .function(
          "outputPixels",
          +[](const Inference& inference) { return inference.wanted.width * inference.wanted.height; })
      .function(
          "inputPixels",
          +[](const Inference& inference) {
            return inference.batch * inference.size.width * inference.size.height;
          })
      .function("copyAlone", &copyAlone)
      .function(
          "size", +[](const Inference& inference) { return inference.size; })
      .function(
          "input", +[](const Inference& inference) { return copyOut(inference.input); })
      .function(
          "gates", +[](const Inference& inference) { return copyOut(inference.gates); })
      .function(
          "output", +[](const Inference& inference) { return copyOut(inference.output); })
      .function(
          "isOutputFinite", +[](const Inference& inference) { return areFinite(inference.output); })
      .function("setOutput(values, size)", &setOutput);
}

}  // namespace kakudai::bindings
