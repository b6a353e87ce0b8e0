#pragma once

#include <vector>

#include "engine/program.h"
#include "graph/shapes.h"

namespace kakudai {

// Along one axis, a layer's output pixel reads `taps` input pixels in a row.
struct Window {
  int taps = 1;
  int stride = 1;
  int pad = 0;
  int spread = 1;
  int shift = 0;

  [[nodiscard]] int firstTap(int output) const { return (output + shift) / spread * stride - pad; }
};

Window windowOf(const Layer& layer, const Operation& operation);

// Input pixels along one axis, both ends included. It sticks out of the tile where padding is read.
struct Reach {
  int first = 0;
  int last = 0;
};

// Which input pixels each pixel of a stored value depends on, apart from the gates.
struct ReceptiveField {
  std::vector<Reach> rows;
  std::vector<Reach> columns;
  // Over an input of one colour the value repeats after this many pixels; 0 where that is too many to use.
  int period = 1;
};

// Indexed by value; empty for values that are not stored or not spatial.
std::vector<ReceptiveField> traceReceptiveFields(const Program& program, const std::vector<Shape>& shapes);

}  // namespace kakudai
