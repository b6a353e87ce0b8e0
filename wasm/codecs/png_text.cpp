#include "codecs/png_text.h"

#include <array>
#include <charconv>

#include "codecs/inflater.h"
#include "codecs/text_coding.h"

namespace kakudai {
namespace {

constexpr std::string_view kXmpKeyword = "XML:com.adobe.xmp";
// The standard's keywords, and those under which picture generators store their settings. Others may hold
// anything: ImageMagick, for one, writes each EXIF tag as a text, the place among them.
constexpr std::array<std::string_view, 13> kAllowedKeywords{
    "Title",   "Author", "Description", "Copyright",  "Creation Time", "Software", "Disclaimer",
    "Warning", "Source", "Comment",     "parameters", "prompt",        "workflow"};
// ImageMagick and GIMP store other kinds of metadata in hexadecimal under these.
constexpr std::array<std::pair<std::string_view, ByteBuffer Metadata::*>, 5> kRawProfiles{{
    {"Raw profile type exif", &Metadata::exif},
    {"Raw profile type APP1", &Metadata::exif},
    {"Raw profile type xmp", &Metadata::xmp},
    {"Raw profile type iptc", &Metadata::iptc},
    {"Raw profile type 8bim", &Metadata::iptc},
}};
constexpr std::size_t kMostTextBytes = 8 << 20;

// What follows the first such byte, or nothing.
ByteView after(ByteView data, char separator) {
  const std::size_t at = asText(data).find(separator);
  return at == std::string_view::npos ? ByteView() : data.subspan(at + 1);
}

ByteBuffer textOf(const PngChunk& chunk) {
  ByteView data = after(chunk.data, '\0');
  bool isCompressed = chunk.name == "zTXt";
  if (chunk.name != "tEXt" && data.size() < 2) return {};
  if (isCompressed) data = data.subspan(1);
  if (chunk.name == "iTXt") {
    // After the flag and the method come a language and the keyword in it.
    isCompressed = data[0] != 0;
    data = after(after(data.subspan(2), '\0'), '\0');
  }
  return isCompressed ? inflateWhole(data, kMostTextBytes) : ByteBuffer(data.begin(), data.end());
}

// An empty line, the kind and the length come before the digits.
ByteBuffer readRawProfile(ByteView text) {
  std::string digits(asText(after(after(after(text, '\n'), '\n'), '\n')));
  std::erase(digits, '\n');
  ByteBuffer bytes(digits.size() / 2);
  for (std::size_t at = 0; at < bytes.size(); ++at)
    std::from_chars(digits.data() + 2 * at, digits.data() + 2 * at + 2, bytes[at], 16);
  return bytes;
}

ByteBuffer textChunk(std::string_view keyword, std::string_view text, bool isUnicode) {
  ByteBuffer data(keyword.begin(), keyword.end());
  // The keyword's end and, for iTXt, no compression and no language.
  data.resize(data.size() + (isUnicode ? 5 : 1));
  append(data, text);
  return pngChunk(isUnicode ? "iTXt" : "tEXt", data);
}

}  // namespace

void readPngText(const PngChunk& chunk, Metadata& metadata) {
  if (chunk.name != "tEXt" && chunk.name != "zTXt" && chunk.name != "iTXt") return;
  const std::string keyword(asText(chunk.data).substr(0, asText(chunk.data).find('\0')));
  if (keyword == kXmpKeyword && metadata.xmp.empty()) metadata.xmp = textOf(chunk);
  for (const auto& [name, field] : kRawProfiles) {
    if (keyword == name && (metadata.*field).empty()) metadata.*field = readRawProfile(textOf(chunk));
  }
  if (std::ranges::count(kAllowedKeywords, keyword) > 0 && !metadata.texts.contains(keyword))
    metadata.addText(keyword, decodeText(textOf(chunk)));
}

ByteBuffer pngTextChunks(const Metadata& metadata) {
  ByteBuffer chunks;
  if (!metadata.xmp.empty()) append(chunks, textChunk(kXmpKeyword, asText(metadata.xmp), true));
  for (const auto& [keyword, text] : metadata.texts) {
    const bool isAscii = std::ranges::all_of(text, [](std::uint8_t byte) { return byte < 0x80; });
    append(chunks, textChunk(keyword, text, !isAscii));
  }
  return chunks;
}

}  // namespace kakudai
