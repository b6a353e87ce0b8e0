#pragma once

#include <vector>

#include "schedule/network.h"

namespace kakudai {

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
std::vector<ReceptiveField> traceReceptiveFields(const Network& network, Shapes shapes);

}  // namespace kakudai
