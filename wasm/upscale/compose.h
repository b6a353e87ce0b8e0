#pragma once

#include "upscale/tile.h"

namespace kakudai {

// Makes part of a row of a finished tile's pixels, counted in output pixels from its corner. Threads may call
// it at once.
void composeRow(const Tile& tile, int y, Span columns, Pixel* out);

}  // namespace kakudai
