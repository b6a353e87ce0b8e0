#include "codecs/kept_metadata.h"

#include <array>
#include <utility>

#include "codecs/exif.h"
#include "codecs/iptc.h"
#include "codecs/text_coding.h"
#include "codecs/xmp.h"

namespace kakudai {
namespace {

// Description, make, model, software, date, artist and copyright.
constexpr std::array kAllowedMainTags{270, 271, 272, 305, 306, 315, 33432};

constexpr std::array kAllowedShotTags{
    36864, 40960, 40961,                                            // versions, and the colour space
    36867, 36868, 36880, 36881, 36882, 37520, 37521, 37522,         // dates, their zones and fractions
    33434, 33437, 34850, 37377, 37378, 37379, 37380, 37381, 41986,  // exposure
    34855, 34864, 34865, 34866, 34867, 41493, 41991,                // sensitivity
    37383, 37384, 37385, 41987,                              // metering, light, flash and white balance
    37382, 37386, 41988, 41989, 41996, 42034, 42035, 42036,  // distance, focal length and lens
    41495, 41728, 41729, 41985, 41990, 41992, 41993, 41994, 42080,  // sensor, scene and rendering
    37510, 42038, 42039, 42040,                                     // comment, title, photographer and editor
};

// An XMP property, and where else a source may have the same: under a keyword of PNG's, a number of IPTC's,
// or an EXIF tag that Windows writes.
struct AllowedProperty {
  const char* name;
  XmpForm form = XmpForm::Simple;
  std::array<std::string_view, 2> keywords{};
  int iptcNumber = -1;
  std::uint16_t windowsTag = 0;
};

constexpr AllowedProperty kDescribingProperties[] = {
    {"dc:creator", XmpForm::Ordered, {"Author"}, 80, 40093},
    {"dc:rights", XmpForm::Languages, {"Copyright"}, 116},
    {"dc:title", XmpForm::Languages, {"Title"}, 5, 40091},
    {"dc:description", XmpForm::Languages, {"Description"}, 120, 40095},
    {"dc:subject", XmpForm::Unordered, {}, 25, 40094},
    {"xmp:CreateDate"},
    {"xmp:CreatorTool", XmpForm::Simple, {"Software"}},
    {"xmp:Rating"},
    {"xmpRights:Marked"},
    {"xmpRights:UsageTerms", XmpForm::Languages, {"Disclaimer"}},
    {"xmpRights:WebStatement"},
    {"photoshop:Credit", XmpForm::Simple, {}, 110},
    {"photoshop:Source", XmpForm::Simple, {}, 115},
    {"photoshop:Headline", XmpForm::Simple, {}, 105},
    {"photoshop:DateCreated"},
    {"tiff:Make"},
    {"tiff:Model", XmpForm::Simple, {"Source"}},
    {"exif:DateTimeOriginal"},
    {"exif:UserComment", XmpForm::Languages, {"parameters", "Comment"}, -1, 40092},
};

constexpr AllowedProperty kPlaceProperties[] = {
    {"exif:GPSLatitude"},
    {"exif:GPSLongitude"},
    {"exif:GPSAltitude"},
    {"exif:GPSAltitudeRef"},
    {"photoshop:City", XmpForm::Simple, {}, 90},
    {"photoshop:State", XmpForm::Simple, {}, 95},
    {"photoshop:Country", XmpForm::Simple, {}, 101},
};

constexpr std::string_view kDescriptionStart =
    "<rdf:Description rdf:about='' xmlns:dc='http://purl.org/dc/elements/1.1/' "
    "xmlns:xmp='http://ns.adobe.com/xap/1.0/' xmlns:xmpRights='http://ns.adobe.com/xap/1.0/rights/' "
    "xmlns:photoshop='http://ns.adobe.com/photoshop/1.0/' xmlns:tiff='http://ns.adobe.com/tiff/1.0/' "
    "xmlns:exif='http://ns.adobe.com/exif/1.0/'>";

// Gathers one packet from all the places where a source describes itself. The source's own XMP comes first.
class XmpGatherer {
 public:
  XmpGatherer(const Metadata& source, const Exif& exif, const WriteSupport& writing)
      : packet_(source.xmp),
        exif_(exif),
        iptc_(readIptc(source.iptc.empty() ? exif.bytesOf(kTiffIptcTag) : ByteView(source.iptc))),
        mostBytes_(writing.mostMetadataBytes) {
    if (!writing.holdsTexts) textsLeft_ = source.texts;
  }

  void gather(std::span<const AllowedProperty> allowed) {
    for (const AllowedProperty& property : allowed) {
      std::string element = findXmpProperty(packet_, property.name);
      const std::vector<std::string> texts = takeTexts(property);
      if (element.empty() && !texts.empty()) element = makeXmpProperty(property.name, property.form, texts);
      if (elements_.size() + element.size() <= mostBytes_) {
        elements_ += element;
      } else {
        overflowed_ = true;
      }
    }
  }

  [[nodiscard]] bool holdsAll() const { return !overflowed_ && textsLeft_.empty(); }

  [[nodiscard]] ByteBuffer packet() const {
    if (elements_.empty()) return {};
    return withXmpDescriptions({}, std::string(kDescriptionStart) + elements_ + "</rdf:Description>");
  }

 private:
  static constexpr std::uint16_t kTiffIptcTag = 33723;

  std::vector<std::string> takeTexts(const AllowedProperty& property) {
    if (iptc_.contains(property.iptcNumber)) return iptc_.at(property.iptcNumber);
    for (const std::string_view keyword : property.keywords) {
      if (auto text = textsLeft_.extract(std::string(keyword))) return {std::move(text.mapped())};
    }
    if (property.windowsTag == 0) return {};
    std::string text = decodeUtf16(exif_.bytesOf(property.windowsTag));
    return text.empty() ? std::vector<std::string>() : std::vector{std::move(text)};
  }

  ByteView packet_;
  const Exif& exif_;
  std::map<int, std::vector<std::string>> iptc_;
  std::size_t mostBytes_;
  // The texts that the format cannot hold as texts, and that no XMP property has taken yet.
  std::map<std::string, std::string> textsLeft_;
  std::string elements_;
  bool overflowed_ = false;
};

void keepTags(Exif::Table& table, std::span<const int> allowed) {
  std::erase_if(table, [&](const auto& entry) { return std::ranges::count(allowed, entry.first) == 0; });
}

// Drops the longest entries first. Returns false if it had to drop any.
bool shortenTo(Exif& exif, std::size_t mostBytes) {
  const bool fits = exif.written().size() <= mostBytes;
  for (std::size_t longest = mostBytes; exif.written().size() > mostBytes; longest /= 2) {
    for (Exif::Table* const table : {&exif.main, &exif.shot, &exif.place})
      std::erase_if(*table, [&](const auto& entry) { return entry.second.values.size() > longest; });
  }
  return fits;
}

}  // namespace

bool keepAllowedMetadata(Metadata& metadata, Kept kept, double dpi, const WriteSupport& writing) {
  if (kept == Kept::Nothing) {
    for (ByteBuffer* const data : {&metadata.exif, &metadata.xmp, &metadata.iptc}) data->clear();
    metadata.texts.clear();
  }
  Exif exif(metadata.exif);
  XmpGatherer xmp(metadata, exif, writing);
  xmp.gather(kDescribingProperties);
  if (kept == Kept::DescriptionAndPlace) xmp.gather(kPlaceProperties);

  keepTags(exif.main, kAllowedMainTags);
  keepTags(exif.shot, kAllowedShotTags);
  if (kept != Kept::DescriptionAndPlace) exif.place.clear();
  if (dpi > 0) exif.setResolution(dpi);
  const bool holdsAllTags = shortenTo(exif, writing.mostMetadataBytes);

  metadata.exif = exif.written();
  metadata.xmp = xmp.packet();
  metadata.iptc.clear();
  if (!writing.holdsTexts) metadata.texts.clear();
  const bool isEmpty = metadata.exif.empty() && metadata.xmp.empty();
  return holdsAllTags && xmp.holdsAll() && (writing.holdsExif || isEmpty);
}

}  // namespace kakudai
