#include "image/colour/colour_step.h"

#include "image/colour/colour_codes.h"
#include "image/colour/png_colour.h"

namespace kakudai {

// Codes outrank a profile, and a profile outranks gAMA and cHRM, as in PNG.
ColourStep colourStepFor(const Metadata& source, const ColourSupport& format, bool isSameFormat) {
  if (source.model != ColourModel::Rgb) return ColourStep::ConvertToSrgb;
  const ColourStep profileOrConversion =
      format.rgbProfile ? ColourStep::MakeProfile : ColourStep::ConvertToSrgb;
  const ProfileSpace space = source.profileSpace();

  if (const auto codes = colourCodesOf(source)) {
    if (format.codes && isSameFormat) return ColourStep::None;
    if (codes->isHdr() && !format.codes) return ColourStep::ConvertToSrgb;
    const bool needsNoProfile = codes->isHdr() || codes->isSrgb();
    return needsNoProfile && space == ProfileSpace::None ? ColourStep::None : profileOrConversion;
  }
  if (space != ProfileSpace::None) {
    const bool isHeld = space == ProfileSpace::Grey ? format.greyProfile : format.rgbProfile;
    return isHeld ? ColourStep::None : ColourStep::ConvertToSrgb;
  }
  return (format.gamma && isSameFormat) || PngColour(source).isSrgb() ? ColourStep::None
                                                                      : profileOrConversion;
}

}  // namespace kakudai
