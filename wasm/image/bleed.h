#pragma once

#include <optional>

#include "image/picture.h"
#include "workers.h"

namespace kakudai {

// Replaces the colour under wholly transparent pixels, which a network would smear into a rim.
// Those near a visible pixel continue its colour. The rest get one colour, so that they are flat: `far`, or
// else the picture's mean.
void bleed(Picture& picture, bool wraps, Workers& workers, std::optional<Pixel> far = {});

}  // namespace kakudai
