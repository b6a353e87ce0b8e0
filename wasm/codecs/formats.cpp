#include "codecs/formats.h"

#include <array>
#include <stdexcept>

#include "codecs/writers/packed_rows.h"
#include "codecs/writers/yuv_frame.h"

namespace kakudai {
namespace {

using namespace std::string_view_literals;

bool hasAnyAt(ByteView file, std::size_t offset, std::initializer_list<std::string_view> signatures) {
  return std::ranges::any_of(signatures, [&](auto signature) { return hasAt(file, offset, signature); });
}

// In the container that AVIF and HEIC share with video.
bool hasBrand(ByteView file, std::initializer_list<std::string_view> brands) {
  if (!hasAt(file, 4, "ftyp")) return false;
  const std::size_t end = std::min<std::size_t>(ByteReader(file).u32(), file.size());
  for (std::size_t at = 8; at < end; at += 4) {
    if (hasAnyAt(file, at, brands)) return true;
  }
  return false;
}

// GIF has an extension for a profile, but browsers ignore it.
constexpr ColourSupport kOnlySrgb{.rgbProfile = false, .greyProfile = false};

// The formats whose codecs are loaded on demand: on_demand/ has the rest of them.
const Format kGif{
    "gif", [](ByteView file) { return hasAt(file, 0, "GIF8"); }, nullptr,
    WriteSupport{.holdsGrey = false, .holdsExif = false, .colour = kOnlySrgb, .open = openPackedRows}};
const Format kWebp{
    "webp", [](ByteView file) { return hasAt(file, 8, "WEBP"); }, nullptr,
    WriteSupport{
        .defaultQuality = 90, .holdsGrey = false, .colour = {.greyProfile = false}, .open = openPackedRows}};
const Format kTiff{
    "tiff", [](ByteView file) { return hasAnyAt(file, 0, {"II*\0"sv, "MM\0*"sv, "II+\0"sv, "MM\0+"sv}); },
    nullptr, WriteSupport{.holds16Bits = true, .open = openPackedRows}};
const Format kAvif{"avif", [](ByteView file) { return hasBrand(file, {"avif", "avis"}); }, nullptr,
                   WriteSupport{.defaultQuality = 75, .colour = {.codes = true}, .open = openPackedRows}};
const Format kHeic{"heic", [](ByteView file) { return hasBrand(file, {"hei", "hev", "mif1"}); }};
const Format kJxl{"jxl", [](ByteView file) { return hasAt(file, 0, "\xff\x0a") || hasAt(file, 4, "JXL "); }};

// TGA has no signature, so it comes last.
constexpr std::array kFormats{&kPng, &kJpeg, &kGif, &kBmp, &kWebp, &kTiff, &kAvif, &kHeic, &kJxl, &kTga};

struct Signature {
  std::size_t offset;
  std::string_view bytes;
  const char* name;
};

constexpr Signature kPicturesNotRead[] = {
    {0, "8BPS", "Photoshop's PSD"},
    {0, "gimp xcf", "GIMP's XCF"},
    {4, "jP  ", "JPEG 2000"},
    {0, "\xff\x4f\xff\x51", "JPEG 2000"},
    {0, "II\xbc", "JPEG XR"},
    {0, "\0\0\1\0"sv, "ICO"},
    {0, "icns", "ICNS"},
    {0, "DDS ", "DDS"},
    {0, "\xabKTX", "KTX"},
    {0, "\x0a\x05\x01", "PCX"},
    {0, "\x0a\x02\x01", "PCX"},
    {0, "qoif", "QOI"},
    {0, "P4\n", "Netpbm"},
    {0, "P5\n", "Netpbm"},
    {0, "P6\n", "Netpbm"},
    {0, "v/1\x01", "OpenEXR"},
    {0, "#?RADIANCE", "Radiance HDR"},
    {8, "crx ", "Camera raw"},
    {0, "FUJIFILM", "Camera raw"},
    {0, "IIRO", "Camera raw"},
    {0, "IIU\0"sv, "Camera raw"},
};

constexpr Signature kOtherFiles[] = {
    {0, "%PDF", "a PDF document"},
    {0, "%!PS", "PostScript"},
    {4, "ftyp", "an MP4 or QuickTime video"},
    {0, "\x1a\x45\xdf\xa3", "a WebM or Matroska video"},
    {0, "PK\x03\x04", "a ZIP archive"},
    {0, "Rar!", "a RAR archive"},
};

Error noPicture(const std::string& rest) {
  return {"unsupported-format", "not-a-picture", "This is not a picture" + rest};
}

}  // namespace

const Format& recogniseFormat(ByteView file) {
  for (const Format* format : kFormats) {
    if (format->recognise(file)) return *format;
  }
  for (const auto& [offset, bytes, name] : kPicturesNotRead) {
    if (hasAt(file, offset, bytes)) throw unsupportedPicture(name);
  }
  for (const auto& [offset, bytes, name] : kOtherFiles) {
    if (hasAt(file, offset, bytes)) throw noPicture(std::string(", but ") + name + ".");
  }
  const std::string_view start = asText(file).substr(0, 4096);
  if (start.empty()) throw damagedPicture("the file is empty");
  if (start.find("<svg") < start.find("<html")) throw unsupportedPicture("SVG");
  throw noPicture(": it is not a PNG, JPEG, WebP, AVIF, HEIC, JPEG XL, GIF, BMP, TGA or TIFF file.");
}

const WriteSupport& writingOf(std::string_view name) {
  static constexpr WriteSupport kBarePixels{
      .needsAlpha = true, .holdsGrey = false, .colour = kOnlySrgb, .open = openPackedRows};
  static constexpr WriteSupport kVideoFrame{.holdsAlpha = false, .colour = kOnlySrgb, .open = openYuvFrame};
  if (name == "rgba") return kBarePixels;
  if (name == "yuv") return kVideoFrame;
  for (const Format* format : kFormats) {
    if (format->name == name && format->writing) return *format->writing;
  }
  throw std::invalid_argument("That format is not written.");
}

}  // namespace kakudai
