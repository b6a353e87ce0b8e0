#pragma once

#include <cstdint>

#include "image/metadata.h"

// Decides what a picture needs so that its colours stay right in a format. This much is in the core, so that
// the module with Little CMS (on_demand/) is loaded only for pictures that need it.
namespace kakudai {

// How a format can say what its colours mean.
struct ColourSupport {
  bool rgbProfile = true;
  bool greyProfile = true;
  bool codes = false;
  // PNG's gAMA and cHRM.
  bool gamma = false;
};

enum class ColourStep : std::uint8_t {
  None,
  // The samples stay, and get a profile that is made from their codes or chunks.
  MakeProfile,
  ConvertToSrgb,
};

// More viewers understand profiles than colour codes. So a result gets a profile beside its codes, unless its
// source had the same format and did without one.
ColourStep colourStepFor(const Metadata& source, const ColourSupport& format, bool isSameFormat);

}  // namespace kakudai
