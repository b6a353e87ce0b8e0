#pragma once

#include <vector>

#include "codecs/byte_io.h"

// The parts of a JPEG file that libjpeg does not look into.
namespace kakudai {

constexpr std::string_view kJpegSignature = "\xff\xd8\xff";

// Several kinds share a marker, so a segment's data starts with a name.
struct SegmentKind {
  std::uint8_t marker;
  std::string_view name;
};

constexpr SegmentKind kExifSegment{0xe1, {"Exif\0\0", 6}};
constexpr SegmentKind kXmpSegment{0xe1, {"http://ns.adobe.com/xap/1.0/\0", 29}};
constexpr SegmentKind kPhotoshopSegment{0xed, {"Photoshop 3.0\0", 14}};
constexpr SegmentKind kCommentSegment{0xfe, ""};

// The segments before the first scan. It stops without an error where the file does.
class JpegSegments {
 public:
  explicit JpegSegments(ByteView file);

  // The data after the name of the first such segment, or nothing.
  [[nodiscard]] ByteView find(SegmentKind kind) const;
  // All that follows the segments: the coded pixels, and whatever was appended to the file.
  [[nodiscard]] ByteView rest() const { return rest_; }

 private:
  std::vector<std::pair<std::uint8_t, ByteView>> segments_;
  ByteView rest_;
};

// Nothing where there is no data.
ByteBuffer jpegSegment(SegmentKind kind, ByteView data);

// Where the application segments that open a whole file end.
std::size_t endOfApplicationSegments(ByteView file);

// The file without the further pictures, video and notes that phones append. Some leave out the end marker
// before those, and they would then be taken for coded pixels.
ByteView withoutTrailer(ByteView file);

}  // namespace kakudai
