#pragma once

#include <optional>

#include "image/picture.h"
#include "image/wraps.h"
#include "workers.h"

namespace kakudai {

// Replaces the colour under wholly transparent pixels, which a network would smear into a rim. Pixels near a
// visible one continue its colour. All others get one colour, so that the engine can skip them as a flat
// area: `far` if it is given, and else the picture's mean.
void bleed(Picture& picture, Wraps wraps, Workers& workers, std::optional<Pixel> far = {});

}  // namespace kakudai
