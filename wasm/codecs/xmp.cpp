#include "codecs/xmp.h"

#include "codecs/byte_io.h"

namespace kakudai {
namespace {

constexpr std::string_view kPacketStart =
    "<?xpacket begin='\xef\xbb\xbf' id='W5M0MpCehiHzreSzNTczkc9d'?><x:xmpmeta xmlns:x=\"adobe:ns:meta/\">"
    "<rdf:RDF xmlns:rdf=\"http://www.w3.org/1999/02/22-rdf-syntax-ns#\">";
constexpr std::string_view kPacketEnd = "</rdf:RDF></x:xmpmeta><?xpacket end='w'?>";

std::string element(const std::string& name, std::string_view content) {
  return "<" + name + ">" + std::string(content) + "</" + name + ">";
}

std::string findElement(std::string_view packet, const std::string& name) {
  const std::string closing = "</" + name + ">";
  const std::size_t opening = std::min(packet.find("<" + name + ">"), packet.find("<" + name + " "));
  const std::size_t end = packet.find(closing, opening);
  return end == std::string_view::npos ? "" : std::string(packet.substr(opening, end - opening)) + closing;
}

// With its quotation marks.
std::string_view findAttribute(std::string_view packet, const std::string& name) {
  const std::size_t attribute = std::min(packet.find(name + "=\""), packet.find(name + "='"));
  if (attribute == std::string_view::npos) return {};
  const std::size_t start = attribute + name.size() + 1;
  const std::size_t end = packet.find(packet[start], start + 1);
  return end == std::string_view::npos ? "" : packet.substr(start, end + 1 - start);
}

// XML has no way to write control characters other than white space.
std::string escapeXml(std::string_view text) {
  std::string escaped;
  for (const char letter : text) {
    if (letter == '&') {
      escaped += "&amp;";
    } else if (letter == '<') {
      escaped += "&lt;";
    } else if (letter == '>') {
      escaped += "&gt;";
    } else if (static_cast<std::uint8_t>(letter) >= ' ' || letter == '\n' || letter == '\r' ||
               letter == '\t') {
      escaped += letter;
    }
  }
  return escaped;
}

}  // namespace

std::string findXmpProperty(ByteView packet, const std::string& name) {
  if (std::string found = findElement(asText(packet), name); !found.empty()) return found;
  const std::string_view quoted = findAttribute(asText(packet), name);
  return quoted.empty() ? "" : element(name, quoted.substr(1, quoted.size() - 2));
}

std::string makeXmpProperty(const std::string& name, XmpForm form, const std::vector<std::string>& texts) {
  if (form == XmpForm::Simple) return element(name, escapeXml(texts.front()));
  if (form == XmpForm::Languages)
    return element(
        name, element("rdf:Alt", "<rdf:li xml:lang='x-default'>" + escapeXml(texts.front()) + "</rdf:li>"));
  std::string items;
  for (const std::string& text : texts) items += element("rdf:li", escapeXml(text));
  return element(name, element(form == XmpForm::Ordered ? "rdf:Seq" : "rdf:Bag", items));
}

std::string copyXmpProperties(ByteView packet, const std::string& prefix, std::string_view address,
                              std::initializer_list<const char*> names) {
  std::string attributes = "xmlns:" + prefix + "=\"" + std::string(address) + '"';
  std::string elements;
  for (const char* const localName : names) {
    const std::string name = prefix + ':' + localName;
    if (const std::string_view quoted = findAttribute(asText(packet), name); !quoted.empty()) {
      attributes.append(" ").append(name).append("=").append(quoted);
    } else {
      elements += findElement(asText(packet), name);
    }
  }
  return "<rdf:Description rdf:about=\"\" " + attributes + '>' + elements + "</rdf:Description>";
}

ByteBuffer withXmpDescriptions(ByteView packet, std::string_view descriptions) {
  if (descriptions.empty()) return {packet.begin(), packet.end()};
  ByteBuffer result;
  append(result, packet.empty() ? kPacketStart : asText(packet.first(packet.size() - kPacketEnd.size())));
  append(result, descriptions);
  append(result, kPacketEnd);
  return result;
}

}  // namespace kakudai
