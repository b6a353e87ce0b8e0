#pragma once

#include <vector>

#include "upscale/pass_setup.h"

namespace kakudai {

// The parts that tiles deliver, in input pixels: each column with each row.
struct TilePlan {
  std::vector<Span> columns;
  std::vector<Span> rows;
};

// Covers `wanted`, a part of the pass's input, with tiles of the user's size or of the one that computes
// least.
TilePlan planTiles(const PassSetup& setup, Rect wanted);

// Whether a picture is small enough to get the gates of a run in one piece.
bool hasExactGates(const Geometry& geometry, Size picture);

// The patches, context included, that a picture's gates are taken from. They do not depend on the tiles.
std::vector<Rect> planSamples(const PassSetup& setup);

}  // namespace kakudai
