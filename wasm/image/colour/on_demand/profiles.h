#pragma once

#define CMS_NO_REGISTER_KEYWORD  // C++17 has no such keyword.
#include <lcms2.h>

#include <memory>

#include "image/colour/colour_codes.h"
#include "image/metadata.h"

// ICC profiles, as Little CMS holds them.
namespace kakudai {

using Profile = std::unique_ptr<void, decltype(&cmsCloseProfile)>;
using Transform = std::unique_ptr<void, decltype(&cmsDeleteTransform)>;

// Null if the bytes are no profile.
Profile openProfile(ByteView bytes);

Profile profileOfCodes(const ColourCodes& codes);

// The profile that a grey or RGB picture's codes, profile or chunks amount to, or null if they are unusable.
// One that is made is for RGB. The picture must not be HDR.
Profile profileOf(const Metadata& metadata);

// That profile as the bytes of an ICC file. They are empty for HDR, which a profile cannot describe.
ByteBuffer makeProfile(const Metadata& metadata);

// Null where the profile is null, damaged or of another colour model than `format`.
Transform makeTransform(const Profile& from, cmsUInt32Number format, const Profile& to,
                        cmsUInt32Number resultFormat, cmsUInt32Number flags = 0);

}  // namespace kakudai
