#pragma once

#include <cstdint>
#include <optional>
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
  bool gates = false;  // it can sample them
  // The most memory for a small picture in one piece that finds its own gates, as `bytesPerPixel` counts it.
  int wholeBytes = 0;
  bool handover = false;
  bool flatAreas = false;
};

// What a tile has computed and its next neighbour along one axis needs.
struct Handover {
  std::vector<std::vector<float>> strips;  // for each of the network's values
  // In their place, from a back end with memory of its own: where it has left them.
  std::optional<std::int64_t> ticket;
};

// A tile's dealings along one axis. Tiles with frozen gates that lie in a grid, and are run row by row, may
// hand over. Along the other axis, neighbours must take and leave alike.
struct Exchange {
  Handover* handover = nullptr;
  bool takes = false;
  bool leaves = false;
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
  // The part of the network's result that `output` holds, which has its size already.
  Rect wanted;
  std::vector<float> output;

  Exchange across;
  Exchange down;
  // Equal areas of one colour may be computed once.
  bool skipsFlatAreas = false;

  void wantAll(const Geometry& geometry) {
    const Size all = geometry.outputFor(size);
    wanted = {0, 0, all.width, all.height};
  }

  // Gives the output its size.
  void makeRoom(const Geometry& geometry) {
    output.resize(gateMode == GateMode::Sample
                      ? geometry.gateChannels
                      : static_cast<std::size_t>(batch) * channels * wanted.height * wanted.width);
  }
};

}  // namespace kakudai
