#include "codecs/gain_map.h"

#include <string>
#include <vector>

#include "codecs/exif.h"
#include "codecs/formats.h"
#include "codecs/xmp.h"
#include "image/padder.h"
#include "image/picture.h"
#include "image/resampler.h"

namespace kakudai {
namespace {

// The index of a file's pictures, after CIPA DC-007.
constexpr SegmentKind kIndexSegment{0xe2, {"MPF\0", 4}};
constexpr SegmentKind kIsoSegment{0xe2, {"urn:iso:std:iso:ts:21496:-1\0", 28}};
constexpr std::string_view kUltraHdrNamespace = "http://ns.adobe.com/hdr-gain-map/1.0/";
constexpr std::string_view kAppleMapType = "urn:com:apple:photo:2020:aux:hdrgainmap";

bool contains(ByteView data, std::string_view text) { return asText(data).find(text) != std::string::npos; }

bool isUltraHdr(const JpegSegments& jpeg) { return contains(jpeg.find(kXmpSegment), kUltraHdrNamespace); }
bool isAppleMap(const JpegSegments& map) { return contains(map.find(kXmpSegment), kAppleMapType); }

ByteBuffer xmpOfMap(const JpegSegments& map) {
  const ByteView source = map.find(kXmpSegment);
  std::string descriptions;
  if (isUltraHdr(map)) {
    descriptions +=
        copyXmpProperties(source, "hdrgm", kUltraHdrNamespace,
                          {"Version", "GainMapMin", "GainMapMax", "Gamma", "OffsetSDR", "OffsetHDR",
                           "HDRCapacityMin", "HDRCapacityMax", "BaseRenditionIsHDR"});
  }
  if (isAppleMap(map)) {
    descriptions += copyXmpProperties(source, "apdi", "http://ns.apple.com/pixeldatainfo/1.0/",
                                      {"AuxiliaryImageType", "NativeFormat", "StoredFormat"});
    descriptions += copyXmpProperties(source, "HDRGainMap", "http://ns.apple.com/HDRGainMap/1.0/",
                                      {"HDRGainMapVersion", "HDRGainMapHeadroom"});
  }
  return withXmpDescriptions({}, descriptions);
}

std::string ultraHdrDirectory(std::size_t mapBytes) {
  const auto item = [](const std::string& attributes) {
    return R"(<rdf:li rdf:parseType="Resource"><Container:Item Item:Mime="image/jpeg" )" + attributes +
           "/></rdf:li>";
  };
  return R"(<rdf:Description rdf:about="" xmlns:hdrgm=")" + std::string(kUltraHdrNamespace) +
         R"(" xmlns:Container="http://ns.google.com/photos/1.0/container/" )"
         R"(xmlns:Item="http://ns.google.com/photos/1.0/container/item/" hdrgm:Version="1.0">)"
         "<Container:Directory><rdf:Seq>" +
         item(R"(Item:Semantic="Primary")") +
         item(R"(Item:Semantic="GainMap" Item:Length=")" + std::to_string(mapBytes) + '"') +
         "</rdf:Seq></Container:Directory></rdf:Description>";
}

// The index has the form of EXIF data. It starts at `position` in the file, and its offsets count from there.
ByteBuffer indexSegment(std::size_t position, std::size_t photoBytes, std::size_t mapBytes) {
  constexpr std::uint16_t kVersionTag = 0xb000;
  constexpr std::uint16_t kCountTag = 0xb001;
  constexpr std::uint16_t kPicturesTag = 0xb002;
  constexpr std::size_t kPrimaryPicture = 0x030000;
  // For each picture: its type, length and offset, and the pictures that depend on it.
  ByteBuffer pictures;
  for (const std::size_t field : std::initializer_list<std::size_t>{kPrimaryPicture, photoBytes, 0, 0,  //
                                                                    0, mapBytes, photoBytes - position, 0})
    appendNumber(pictures, field, 4);
  Exif index({});
  index.main[kVersionTag] = Exif::Entry::ofBytes({'0', '1', '0', '0'});
  index.main[kCountTag] = {Exif::kLong, 1, {0, 0, 0, 2}};
  index.main[kPicturesTag] = Exif::Entry::ofBytes(pictures);
  return jpegSegment(kIndexSegment, index.written());
}

void insertAt(ByteBuffer& file, std::size_t position, ByteView bytes) {
  file.insert(file.begin() + static_cast<std::ptrdiff_t>(position), bytes.begin(), bytes.end());
}

// A map of the whole picture keeps its size. A cut or padded one takes the file's, since the edges would
// otherwise fall between its pixels.
Framing framingOfMap(Size map, const Framing& photo) {
  if (photo.window != wholeOf(photo.output) || photo.file != photo.output) return photo;
  return Framing::whole(map.width <= photo.file.width && map.height <= photo.file.height ? map : photo.file);
}

// Black pads the map, which stands for the least gain.
void writeFramed(const Picture& map, const Framing& framing, Workers& workers, RowSink& file) {
  Padder padder(framing.file, framing.place, {.alpha = kFull}, file);
  Resampler resampler(map.size(), framing.output, framing.window, Resampler::Kind::Smooth, {}, workers,
                      padder);
  const Rect needed = resampler.sourceRect();
  constexpr int kBandRows = 16;
  std::vector<Pixel> band(static_cast<std::size_t>(needed.width) * kBandRows);
  for (int top = needed.y; top < needed.bottom(); top += kBandRows) {
    const int count = std::min(kBandRows, needed.bottom() - top);
    for (int y = 0; y < count; ++y) map.readRow(top + y, needed.x, needed.width, &band[y * needed.width]);
    resampler.write({band.data(), needed.width, needed.width, count});
  }
}

ByteBuffer reframedJpeg(const GainMap& map, const Framing& photo, Workers& workers) {
  constexpr int kQuality = 95;
  const Header header = kJpeg.reading->inspect(map.jpeg);
  Samples samples =
      turnUpright(kJpeg.reading->decode(map.jpeg, header, workers)->next().samples, map.orientation);
  const Framing framing = framingOfMap(samples.layout.size, photo);
  const JpegSegments source(map.jpeg);
  const ByteBuffer xmp = xmpOfMap(source);
  if (xmp.size() > kJpeg.writing->mostMetadataBytes)
    throw damagedPicture("its gain map's numbers are too long");
  // The map's profile names the colour space in which the gain is applied.
  const SinkSpec spec{.layout = {framing.file, samples.layout.channels},
                      .quality = kQuality,
                      .metadata = {.profile = header.metadata.profile, .xmp = xmp}};
  const auto writer = kJpeg.writing->open(spec, workers);
  writeFramed(Picture(samples.layout, std::move(samples.bytes)), framing, workers, *writer);
  ByteBuffer jpeg = writer->take();
  insertAt(jpeg, endOfApplicationSegments(jpeg), jpegSegment(kIsoSegment, source.find(kIsoSegment)));
  return jpeg;
}

}  // namespace

// Editors that change a photo's metadata often leave the index's offsets stale, so the pictures that follow
// are found by their first bytes. Coded pixels never hold those.
std::optional<GainMap> findGainMap(const JpegSegments& photo, Orientation orientation) {
  constexpr int kMostPictures = 16;
  if (photo.find(kIndexSegment).empty() && !isUltraHdr(photo)) return {};
  ByteView rest = photo.rest();
  for (int tried = 0; tried < kMostPictures; ++tried) {
    const std::size_t start = asText(rest).find(kJpegSignature);
    if (start == std::string_view::npos) break;
    const ByteView picture = rest.subspan(start);
    const JpegSegments segments(picture);
    // A second photo may have a map of its own, and then states only the standard's version, in 4 bytes.
    const bool isMap = isUltraHdr(segments) || isAppleMap(segments) || segments.find(kIsoSegment).size() > 4;
    if (isMap && segments.find(kIndexSegment).empty()) {
      const ByteView jpeg = withoutTrailer(picture);
      return GainMap{ByteBuffer(jpeg.begin(), jpeg.end()), orientation,
                     appleHeadroomNote(photo.find(kExifSegment))};
    }
    rest = segments.rest();
  }
  return {};
}

bool declaresUnreadGainMap(ByteView start) {
  const bool isJpegXl = hasAt(start, 4, "JXL ");
  if (!isJpegXl && !hasAt(start, 4, "ftyp")) return false;
  for (ByteView rest = start; rest.size() >= 8;) {
    ByteReader reader(rest);
    const ByteView box = rest.first(std::clamp<std::size_t>(reader.u32(), 8, rest.size()));
    const std::string_view name = reader.tag();
    if (name == "jhgm" || (name == "ftyp" && contains(box, "tmap"))) return true;
    if (name == "meta" && contains(box, kAppleMapType)) return true;
    rest = rest.subspan(box.size());
  }
  return false;
}

std::optional<GainMap> reframeGainMap(const GainMap& map, const Framing& framing, Workers& workers) {
  try {
    return GainMap{reframedJpeg(map, framing, workers), {}, map.appleHeadroom};
  } catch (const Error&) {
    return {};
  }
}

void declareGainMap(const GainMap& map, Metadata& photo) {
  const JpegSegments segments(map.jpeg);
  if (isUltraHdr(segments)) photo.xmp = withXmpDescriptions(photo.xmp, ultraHdrDirectory(map.jpeg.size()));
  if (isAppleMap(segments)) photo.exif = withMakerNote(photo.exif, map.appleHeadroom);
}

void attachGainMap(const GainMap& map, ByteBuffer& photo) {
  // The photo repeats only the two version numbers.
  const ByteView iso = JpegSegments(map.jpeg).find(kIsoSegment);
  insertAt(photo, endOfApplicationSegments(photo),
           jpegSegment(kIsoSegment, iso.first(std::min<std::size_t>(iso.size(), 4))));
  const std::size_t position = endOfApplicationSegments(photo);
  const std::size_t photoBytes = photo.size() + indexSegment(0, 0, 0).size();
  const std::size_t dataStart = position + 4 + kIndexSegment.name.size();
  insertAt(photo, position, indexSegment(dataStart, photoBytes, map.jpeg.size()));
  append(photo, map.jpeg);
}

}  // namespace kakudai
