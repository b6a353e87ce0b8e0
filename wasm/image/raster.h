#pragma once

#include "image/metadata.h"
#include "image/samples.h"

namespace kakudai {

// Upright samples in their file's own colour model. Those of grey or RGB can become a Picture as they are,
// and image/colour converts the others.
struct Raster {
  Samples samples;
  Metadata metadata;
};

}  // namespace kakudai
