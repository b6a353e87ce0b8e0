#pragma once

#include <cstdint>
#include <vector>

#include "geometry.h"

// What passes between a job and a back end.
namespace kakudai {

enum class GateMode : std::uint8_t {
  Live,    // computed from this very input
  Frozen,  // given by the caller
  Sample,  // computed over the batch and handed to the caller, in place of a picture
};

// What a back end can do beyond running a tile with frozen gates. A job asks for nothing else.
struct Abilities {
  bool gates = false;  // it can compute them
  bool handover = false;
  bool flatAreas = false;
};

// One run of a network. Tensors are [batch][channels][height][width], in 0..1.
struct Inference {
  int network = 0;  // the caller's own number
  GateMode gateMode = GateMode::Live;
  int batch = 1;
  int channels = 3;
  Size size;
  std::vector<float> input;
  std::vector<float> gates;
  // It has its size already.
  std::vector<float> output;

  // For a row of equally high tiles with frozen gates, which overlap by their context and are run from left
  // to right. Each leaves in it what the next need not compute.
  std::vector<float>* handover = nullptr;
  bool followsNeighbour = false;
  // Equal areas of one colour may be computed once.
  bool skipsFlatAreas = false;

  // Gives the output its size.
  void makeRoom(const Geometry& geometry) {
    const Size result = geometry.outputFor(size);
    output.resize(gateMode == GateMode::Sample
                      ? geometry.gateChannels
                      : static_cast<std::size_t>(batch) * channels * result.height * result.width);
  }
};

}  // namespace kakudai
