#pragma once

#include <cstdio>  // jpeglib.h needs it first.
#include <string_view>

// clang-format off
#include <jpeglib.h>
#include <jerror.h>
// clang-format on

namespace kakudai {

// EXIF and XMP data share a marker, and start with these.
constexpr int kDescriptionMarker = JPEG_APP0 + 1;
constexpr std::string_view kJpegExifName{"Exif\0\0", 6};
constexpr std::string_view kJpegXmpName{"http://ns.adobe.com/xap/1.0/\0", 29};

}  // namespace kakudai
