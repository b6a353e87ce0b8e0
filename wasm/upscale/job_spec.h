#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "image/pixels.h"
#include "measures.h"

namespace kakudai {

// How to cut tiles for a network: its measures, and what its graph does not tell.
struct Geometry : Measures {
  // The only input size that the network takes, context included; zeros where it takes any.
  Size fixed;
  // Borders are mirrored and not replicated.
  bool reflects = false;
};

// One run over the whole picture. Network numbers are the caller's own and come back in requests.
struct PassSpec {
  Geometry geometry;
  int colourNetwork = 0;
  // Without one, alpha is enlarged bicubically.
  std::optional<int> alphaNetwork;
};

struct JobSpec {
  std::vector<PassSpec> passes;
  // The whole picture's final size. What the passes give is reduced to it, or resized by nearest neighbour.
  Size output;
  bool nearest = false;
  // The part of the output to make.
  Rect window;
  // The side of a tile's delivered part, or 0 for automatic.
  int tile = 0;
  int tta = 1;
  bool wraps = false;
  // Only the engine takes Request::Kind::Whole, and hands context over from tile to tile.
  bool onEngine = true;
};

// What a job needs next from a back end. Tensors are [batch][channels][height][width], in 0..1.
struct Request {
  enum class Kind : std::uint8_t {
    Sample,  // pool the batch and give the gates
    Tile,    // run with the given gates
    Whole,   // run with the gates of this very input
  };
  Kind kind = Kind::Tile;
  int network = 0;
  int batch = 1;
  int channels = 3;
  Size size;
};

}  // namespace kakudai
