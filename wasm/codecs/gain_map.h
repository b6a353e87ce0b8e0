#pragma once

#include "codecs/format.h"
#include "codecs/jpeg_segments.h"
#include "image/framing.h"

// A gain map tells an HDR screen how much to brighten each part of a photo. In JPEG it is a second picture
// after the first, which viewers stretch over it. Android's Ultra HDR, ISO 21496-1 and Apple each state its
// numbers in their own way, and a result states them in the ways that its source did.
namespace kakudai {

std::optional<GainMap> findGainMap(const JpegSegments& photo, Orientation orientation);

// Whether a HEIC, AVIF or JPEG XL file has a gain map, judged by its first bytes. Such maps are not read.
bool declaresUnreadGainMap(ByteView start);

// The upright map for a result, with no metadata but its own numbers. Nothing where the map is damaged.
std::optional<GainMap> reframeGainMap(const GainMap& map, const Framing& framing, Workers& workers);

// Adds to a photo's EXIF and XMP data what viewers look for there.
void declareGainMap(const GainMap& map, Metadata& photo);

// Makes one file of a whole photo and its map.
void attachGainMap(const GainMap& map, ByteBuffer& photo);

}  // namespace kakudai
