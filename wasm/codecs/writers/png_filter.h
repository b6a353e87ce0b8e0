#pragma once

#include <cstdint>

namespace kakudai {

// Writes a filter type and then `length` filtered bytes. Like libpng, it takes the filter whose
// results lie nearest to zero. `row` and `above` must each follow `pixelBytes` zeros.
void filterRow(const std::uint8_t* row, const std::uint8_t* above, int length, int pixelBytes,
               std::uint8_t* out);

}  // namespace kakudai
