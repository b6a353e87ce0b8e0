#include "codecs/jpeg_segments.h"

namespace kakudai {
namespace {

// Samsung's trailer ends with a directory, "SEFH", that counts back to each of its blocks, then the
// directory's length, and "SEFT".
ByteView withoutSamsungTrailer(ByteView data) {
  constexpr std::size_t kMostBytesAfterEnd = 64;
  constexpr std::size_t kEntryBytes = 12;
  const std::size_t end = asText(data).find("SEFT", data.size() - std::min(data.size(), kMostBytesAfterEnd));
  if (end == std::string_view::npos || end < 4) return data;
  const std::uint32_t length = ByteReader(data.subspan(end - 4), Endian::Little).u32();
  if (length < kEntryBytes || length > end - 4) return data;
  const std::size_t directory = end - 4 - length;
  ByteReader entries(data.subspan(directory, length), Endian::Little);
  if (!entries.accept("SEFH")) return data;
  std::size_t start = directory;
  for (entries.skip(8); entries.rest().size() >= kEntryBytes; entries.skip(4)) {
    const std::string_view type = entries.tag();
    const std::uint32_t back = entries.u32();
    if (back <= directory && hasAt(data, directory - back, type)) start = std::min(start, directory - back);
  }
  return data.first(start);
}

// A motion photo's MP4 file starts with the length of a short box, and its name.
ByteView withoutVideo(ByteView data) {
  const std::string_view text = asText(data);
  for (std::size_t at = text.find("ftyp", 4); at != std::string_view::npos; at = text.find("ftyp", at + 1)) {
    if (hasAt(data, at - 4, {"\0\0\0", 3})) return data.first(at - 4);
  }
  return data;
}

}  // namespace

JpegSegments::JpegSegments(ByteView file) : rest_(file.subspan(std::min<std::size_t>(file.size(), 2))) {
  constexpr std::uint8_t kFirstWithLength = 0xc0;
  constexpr std::uint8_t kStartOfScan = 0xda;
  while (rest_.size() >= 4) {
    const std::uint8_t marker = rest_[1];
    const bool standsAlone = marker < kFirstWithLength || (marker >= 0xd0 && marker < kStartOfScan);
    if (rest_[0] != 0xff || marker == 0xff || standsAlone) {
      rest_ = rest_.subspan(1);
      continue;
    }
    const std::size_t length = std::max<std::size_t>(ByteReader(rest_).skip(2).u16(), 2);
    if (marker == kStartOfScan || 2 + length > rest_.size()) return;
    segments_.emplace_back(marker, rest_.subspan(4, length - 2));
    rest_ = rest_.subspan(2 + length);
  }
}

ByteView JpegSegments::find(SegmentKind kind) const {
  for (const auto& [marker, data] : segments_) {
    if (marker == kind.marker && hasAt(data, 0, kind.name)) return data.subspan(kind.name.size());
  }
  return {};
}

ByteBuffer jpegSegment(SegmentKind kind, ByteView data) {
  if (data.empty()) return {};
  ByteBuffer segment{0xff, kind.marker};
  appendNumber(segment, 2 + kind.name.size() + data.size(), 2);
  append(segment, kind.name);
  append(segment, data);
  return segment;
}

std::size_t endOfApplicationSegments(ByteView file) {
  std::size_t end = 2;
  while (file[end + 1] >> 4 == 0xe) end += 2 + ByteReader(file).skip(end + 2).u16();
  return end;
}

ByteView withoutTrailer(ByteView file) {
  const ByteView rest = JpegSegments(file).rest();
  const ByteView coded = withoutVideo(withoutSamsungTrailer(rest));
  return file.first(file.size() - rest.size() + std::min(asText(coded).find(kJpegSignature), coded.size()));
}

}  // namespace kakudai
