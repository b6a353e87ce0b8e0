#pragma once

#include <vector>

#include "image/picture.h"

namespace kakudai {

// A few rectangles that hold every pixel in which two frames differ. Each will cost its area with a margin of
// `reach`, so those that are cheaper together are joined.
std::vector<Rect> findChanges(const Picture& before, const Picture& after, int reach);

}  // namespace kakudai
