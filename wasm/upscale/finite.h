#pragma once

#include <span>

namespace kakudai {

// Whether there is no NaN and no infinity among them.
bool areFinite(std::span<const float> values);

}  // namespace kakudai
