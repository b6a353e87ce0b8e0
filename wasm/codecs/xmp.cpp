#include "codecs/xmp.h"

#include <initializer_list>
#include <string>

namespace kakudai {
namespace {

// So that the packet fits in a JPEG's segment.
constexpr std::size_t kMostXmpBytes = 60'000;

constexpr std::string_view kPacketStart =
    "<?xpacket begin='\xef\xbb\xbf' id='W5M0MpCehiHzreSzNTczkc9d'?><x:xmpmeta xmlns:x='adobe:ns:meta/'>"
    "<rdf:RDF xmlns:rdf='http://www.w3.org/1999/02/22-rdf-syntax-ns#'><rdf:Description rdf:about='' "
    "xmlns:dc='http://purl.org/dc/elements/1.1/' xmlns:xmp='http://ns.adobe.com/xap/1.0/' "
    "xmlns:xmpRights='http://ns.adobe.com/xap/1.0/rights/' "
    "xmlns:photoshop='http://ns.adobe.com/photoshop/1.0/' "
    "xmlns:tiff='http://ns.adobe.com/tiff/1.0/' xmlns:exif='http://ns.adobe.com/exif/1.0/'>";
constexpr std::string_view kPacketEnd = "</rdf:Description></rdf:RDF></x:xmpmeta><?xpacket end='w'?>";

// The property as an element, whether the packet has it as one or as an attribute.
std::string findProperty(std::string_view packet, const std::string& name) {
  constexpr std::size_t kNone = std::string_view::npos;
  const std::string closing = "</" + name + ">";
  const std::size_t opening = std::min(packet.find("<" + name + ">"), packet.find("<" + name + " "));
  if (const std::size_t end = packet.find(closing, opening); end != kNone) {
    return std::string(packet.substr(opening, end - opening)) + closing;
  }
  const std::size_t attribute = std::min(packet.find(name + "=\""), packet.find(name + "='"));
  if (attribute == kNone) return {};
  const std::size_t start = attribute + name.size() + 2;
  const std::size_t end = packet.find(packet[start - 1], start);
  return end == kNone ? "" : "<" + name + ">" + std::string(packet.substr(start, end - start)) + closing;
}

}  // namespace

ByteBuffer keptXmp(ByteView packet, Kept kept) {
  if (kept == Kept::Nothing) return {};
  std::string properties;
  const auto keep = [&](std::initializer_list<const char*> names) {
    for (const char* const name : names) {
      const std::string property = findProperty(asText(packet), name);
      if (properties.size() + property.size() < kMostXmpBytes) properties += property;
    }
  };
  keep({"dc:creator", "dc:rights", "dc:title", "dc:description", "dc:subject", "xmp:CreateDate", "xmp:Rating",
        "xmpRights:Marked", "xmpRights:UsageTerms", "xmpRights:WebStatement", "photoshop:Credit",
        "photoshop:DateCreated", "tiff:Make", "tiff:Model", "exif:DateTimeOriginal"});
  if (kept == Kept::DescriptionAndPlace) {
    keep({"exif:GPSLatitude", "exif:GPSLongitude", "exif:GPSAltitude", "exif:GPSAltitudeRef",
          "photoshop:City", "photoshop:State", "photoshop:Country"});
  }
  if (properties.empty()) return {};
  ByteBuffer result;
  for (const std::string_view part : {kPacketStart, std::string_view(properties), kPacketEnd})
    append(result, part);
  return result;
}

}  // namespace kakudai
