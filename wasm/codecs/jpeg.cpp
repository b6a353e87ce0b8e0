#include "codecs/jpeg.h"

#include <array>
#include <cmath>
#include <map>

#include "codecs/exif.h"
#include "codecs/formats.h"
#include "codecs/stb.h"
#include "codecs/writers/rgba_writer.h"

namespace kakudai {
namespace {

using namespace std::string_view_literals;

enum Marker : std::uint8_t {
  kBaselineFrame = 0xc0,
  kProgressiveFrame = 0xc2,
  kHuffmanTables = 0xc4,
  kLastFrame = 0xcf,
  kFirstRestart = 0xd0,
  kStart = 0xd8,
  kEnd = 0xd9,
  kScan = 0xda,
  kQuantisationTables = 0xdb,
  kRestartInterval = 0xdd,
  kJfif = 0xe0,
  kExif = 0xe1,
  kIccProfile = 0xe2,
};

constexpr auto kJfifName = "JFIF\0"sv;
constexpr auto kProfileName = "ICC_PROFILE\0"sv;

struct Segment {
  std::uint8_t marker = 0;
  ByteView data;
};

// Passes over coded data, and over any junk between segments.
Segment nextSegment(ByteReader& reader) {
  Segment segment;
  while (segment.marker < kBaselineFrame || segment.marker == 0xff ||
         (segment.marker >= kFirstRestart && segment.marker <= kStart)) {
    if (segment.marker != 0xff) reader.skip(asText(reader.rest()).find('\xff')).skip(1);
    segment.marker = reader.u8();
  }
  if (segment.marker != kEnd) segment.data = reader.take(reader.u16() - 2);
  return segment;
}

bool isFrame(std::uint8_t marker) { return marker <= kLastFrame && marker != kHuffmanTables; }

struct Component {
  int blocksAcross = 1;
  int blocksDown = 1;
  // A bit for each coefficient that a scan has given in full.
  std::uint64_t complete = 0;
};

struct JpegFrame {
  Size size;
  bool progressive = false;
  int brightnessTable = 0;
  std::map<int, Component> components;
};

JpegFrame readFrame(const Segment& segment) {
  if (segment.marker > kProgressiveFrame) throw unsupportedPicture("Lossless or arithmetic-coded JPEG");
  ByteReader reader(segment.data);
  if (reader.u8() != 8) throw unsupportedPicture("12-bit JPEG");
  JpegFrame frame{.progressive = segment.marker == kProgressiveFrame};
  frame.size.height = reader.u16();
  frame.size.width = reader.u16();
  for (int index = 0, count = reader.u8(); index < count; ++index) {
    Component& component = frame.components[reader.u8()];
    const int sampling = reader.u8();
    const int table = reader.u8();
    component = {std::max(sampling >> 4, 1), std::max(sampling & 15, 1)};
    if (index == 0) frame.brightnessTable = table;
    if (std::ssize(frame.components) <= index) throw damagedPicture("two of its channels have one number");
  }
  return frame;
}

// Judges by the 21 lowest frequencies: they hold most of a picture, and encoders differ most in the others.
void readQualities(ByteReader reader, std::array<int, 16>& qualities) {
  constexpr int kLowFrequencies = 21;
  constexpr double kSumAtQuality50 = 384;
  while (!reader.done()) {
    const int kind = reader.u8();
    const int valueBytes = kind >> 4 == 0 ? 1 : 2;
    double sum = 0;
    for (int index = 0; index < kLowFrequencies; ++index) sum += reader.number(valueBytes);
    reader.skip((64 - kLowFrequencies) * valueBytes);
    const double coarseness = sum / kSumAtQuality50;
    qualities[kind & 15] =
        std::max<int>(1, std::lround(coarseness <= 1 ? 100 - 50 * coarseness : 50 / coarseness));
  }
}

void readDensity(ByteReader reader, Header& header) {
  const int unit = reader.skip(2).u8();
  const int x = reader.u16();
  const double unitsPerMetre = unit == 2 ? 100 : kInchesPerMetre;
  header.setResolution(x, reader.u16(), unit == 0 ? 0 : unitsPerMetre);
}

// Notes what the scan completes, and gives the number of its coding units.
int readScan(ByteReader reader, JpegFrame& frame) {
  const int count = reader.u8();
  ByteReader selectors(reader.take(count * 2));
  const int first = reader.u8() & 63;
  const int last = reader.u8() & 63;
  const bool reachesLastBit = (reader.u8() & 15) == 0;
  const std::uint64_t band = ~0ULL << first & ~0ULL >> (63 - last);
  Component unit;
  for (; !selectors.done(); selectors.skip(1)) {
    Component& component = frame.components[selectors.u8()];
    if (!frame.progressive) component.complete = ~0ULL;
    if (reachesLastBit) component.complete |= band;
    if (count == 1) unit = component;
  }
  Size largest{8, 8};
  for (const auto& [id, component] : frame.components) {
    largest = {std::max(largest.width, 8 * component.blocksAcross),
               std::max(largest.height, 8 * component.blocksDown)};
  }
  return ((frame.size.width * unit.blocksAcross + largest.width - 1) / largest.width) *
         ((frame.size.height * unit.blocksDown + largest.height - 1) / largest.height);
}

struct CodedData {
  ByteView bytes;
  int restarts = 0;
};

// What follows a scan's header, without the fill bytes and restart markers at its end.
CodedData findCodedData(ByteView rest) {
  CodedData coded;
  int restarts = 0;
  for (std::size_t at = 0; at + 1 < rest.size(); ++at) {
    const std::uint8_t next = rest[at + 1];
    if (rest[at] != 0xff || next == 0) {
      if (rest[at] == 0xff) ++at;
      coded = {rest.first(at + 1), restarts};
    } else if (next >= kFirstRestart && next < kStart) {
      ++restarts;
      ++at;
    } else if (next != 0xff) {
      break;
    }
  }
  return coded;
}

void appendSegment(ByteBuffer& file, std::uint8_t marker, std::string_view name, ByteView data) {
  file.insert(file.end(), {0xff, marker});
  appendNumber(file, 2 + name.size() + data.size(), 2);
  append(file, name);
  append(file, data);
}

ByteBuffer jfifFields(const Resolution& resolution) {
  ByteBuffer fields{1, 1, resolution.absolute};  // version 1.1, and inches or no unit
  for (const double density : {resolution.x, resolution.y}) {
    const double perUnit = resolution.absolute ? density / kInchesPerMetre : density;
    appendNumber(fields, std::lround(std::clamp<double>(perUnit, 1, UINT16_MAX)), 2);
  }
  appendNumber(fields, 0, 2);  // no thumbnail
  return fields;
}

Header readJpeg(ByteView file) {
  Header header{.lossy = true};
  JpegFrame frame;
  std::array<int, 16> qualities{};
  std::map<int, ByteView> profileParts;
  ByteView exif;
  ByteReader reader(file);
  for (Segment segment; segment.marker != kScan && segment.marker != kEnd;) {
    segment = nextSegment(reader);
    ByteReader data(segment.data);
    if (isFrame(segment.marker) && frame.components.empty()) {
      frame = readFrame(segment);
      header.setSize(frame.size.width, frame.size.height);
    } else if (segment.marker == kQuantisationTables) {
      readQualities(data, qualities);
    } else if (segment.marker == kJfif && data.accept(kJfifName)) {
      readDensity(data, header);
    } else if (segment.marker == kExif && exif.empty() && data.accept("Exif\0\0"sv)) {
      exif = data.rest();
    } else if (segment.marker == kIccProfile && data.accept(kProfileName)) {
      const int index = data.u8();
      profileParts[index] = data.skip(1).rest();
    }
  }
  header.cmyk = frame.components.size() == 4;
  header.jpegQuality = qualities[frame.brightnessTable & 15];
  for (const auto& [index, part] : profileParts) append(header.metadata.profile, part);
  readExif(exif, header);
  return header;
}

ByteBuffer attachToJpeg(ByteView file, const Metadata& metadata) {
  constexpr std::size_t kPartBytes = UINT16_MAX - 4 - kProfileName.size();
  ByteBuffer result{0xff, kStart};
  appendSegment(result, kJfif, kJfifName, jfifFields(metadata.resolution.value_or(Resolution{1, 1, false})));
  const std::uint8_t parts = (metadata.profile.size() + kPartBytes - 1) / kPartBytes;
  ByteReader profile(metadata.profile);
  for (std::uint8_t index = 1; !profile.done(); ++index) {
    ByteBuffer part{index, parts};
    append(part, profile.take(std::min(kPartBytes, profile.rest().size())));
    appendSegment(result, kIccProfile, kProfileName, part);
  }
  ByteReader reader(file);
  append(result, nextSegment(reader).marker == kJfif ? reader.rest() : file.subspan(2));
  return result;
}

bool isJpeg(ByteView file) { return hasAt(file, 0, "\xff\xd8\xff"); }

std::unique_ptr<FrameSource> decodeJpeg(ByteView file, const Header& /*header*/, Workers& /*workers*/) {
  return oneFrame(decodeWithStb(guardedJpeg(file), 8, Remainder::Refused));
}

}  // namespace

ByteBuffer guardedJpeg(ByteView file) {
  // No Huffman code is all ones. A whole scan never reads these, and one that is cut fails on them.
  constexpr int kGuardBytes = 256;
  constexpr int kUsualScans = 16;
  ByteBuffer guarded{0xff, kStart};
  guarded.reserve(file.size() + kUsualScans * 2 * kGuardBytes);
  std::size_t lastScanEnd = 0;
  JpegFrame frame;
  int interval = 0;
  ByteReader reader(file);
  for (Segment segment = nextSegment(reader); segment.marker != kEnd; segment = nextSegment(reader)) {
    appendSegment(guarded, segment.marker, "", segment.data);
    if (isFrame(segment.marker) && frame.components.empty()) frame = readFrame(segment);
    if (segment.marker == kRestartInterval) interval = ByteReader(segment.data).u16();
    if (segment.marker != kScan) continue;
    const int units = readScan(ByteReader(segment.data), frame);
    const CodedData coded = findCodedData(reader.rest());
    if (interval > 0 && coded.restarts < (units - 1) / interval) throw truncatedPicture();
    append(guarded, reader.take(coded.bytes.size()));
    for (int index = 0; index < kGuardBytes; ++index) guarded.insert(guarded.end(), {0xff, 0});
    lastScanEnd = guarded.size();
  }
  for (const auto& [id, component] : frame.components) {
    if (component.complete != ~0ULL) throw truncatedPicture();
  }
  guarded.resize(lastScanEnd);
  guarded.insert(guarded.end(), {0xff, kEnd});
  return guarded;
}

const Format kJpeg{"jpeg", isJpeg, readJpeg, decodeJpeg,
                   Writing{.holdsAlpha = false, .open = openRgbaWriter, .attach = attachToJpeg}};

}  // namespace kakudai
