#pragma once

#include <cstdlib>

#include "graph/measure.h"
#include "graph/model_error.h"
#include "graph/shapes.h"
#include "graph/writer/onnx_writer.h"

namespace kakudai::testing {

// A reader may refuse a file. A graph that it gives must take every legal tile, and be writable
// unless it has attention.
template <class Read>
void checkReader(Read read) {
  Graph graph;
  try {
    graph = read();
  } catch (const Error&) {
    return;
  }
  const Geometry geometry = measure(graph);
  const auto side = [&](int steps, int border) { return steps * geometry.multiple + 2 * border; };
  const Shape output = inferShapes(graph, side(3, geometry.context), side(10, geometry.context)).back();
  const int scale = geometry.scale;
  if (output !=
      Shape{geometry.channels, side(3, geometry.margin) * scale, side(10, geometry.margin) * scale, true}) {
    std::abort();
  }
  if (!geometry.stopsAtEdges) writeOnnx(graph, {.frozenGates = true, .float16 = true});
}

}  // namespace kakudai::testing
