#include "engine/warm_up.h"

namespace kakudai {

void warmUp(Engine& engine, PackedNetwork& packed) {
  const Geometry& geometry = packed.network().geometry;
  // Where a margin is large or a network deep, computing it would warm nothing more.
  const bool needsMargin = !geometry.stopsAtEdges && geometry.overlap == 0;
  const int side = roundUp(32, geometry.multiple) + 2 * (needsMargin ? geometry.context : geometry.crop());
  Inference inference{.channels = geometry.channels, .size = {side, side}, .skipsFlatAreas = true};
  inference.wantAll(geometry);
  inference.allocateOutput(geometry);
  // Half flat and half not, to run both paths.
  inference.input.resize(static_cast<std::size_t>(geometry.channels) * side * side);
  for (int index = 0; index < std::ssize(inference.input); ++index) {
    inference.input[index] = index / side % side < side / 2 ? 1 : static_cast<float>(index % 7) / 7;
  }
  engine.start(packed, inference);
  while (!engine.advance(1000)) {
  }
  engine.touchArena();
}

}  // namespace kakudai
