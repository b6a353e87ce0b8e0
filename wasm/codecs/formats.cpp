#include "codecs/formats.h"

#include <array>
#include <stdexcept>

namespace kakudai {
namespace {

using namespace std::string_view_literals;

constexpr std::array kFormats{&kPng, &kJpeg, &kGif, &kBmp, &kWebp, &kTiff, &kAvif};

struct Signature {
  std::size_t offset;
  std::string_view bytes;
  const char* name;
};

constexpr Signature kNotRead[] = {
    {0, "II+\0"sv, "BigTIFF"},
    {0, "MM\0+"sv, "BigTIFF"},
    {0, "%PDF", "PDF"},
    {0, "%!PS", "PostScript"},
    {0, "8BPS", "Photoshop's PSD"},
    {0, "gimp xcf", "GIMP's XCF"},
    {0, "\xff\x0a", "JPEG XL"},
    {4, "JXL ", "JPEG XL"},
    {4, "jP  ", "JPEG 2000"},
    {0, "\0\0\1\0"sv, "ICO"},
    {0, "DDS ", "DDS"},
    {0, "qoif", "QOI"},
    {0, "v/1\x01", "OpenEXR"},
    {0, "\x1a\x45\xdf\xa3", "WebM or Matroska video"},
    {0, "PK\x03\x04", "A ZIP archive"},
};

}  // namespace

const Format& recogniseFormat(ByteView file) {
  for (const Format* format : kFormats) {
    if (format->recognise(file)) return *format;
  }
  for (const Signature& signature : kNotRead) {
    if (hasAt(file, signature.offset, signature.bytes)) throw unsupportedPicture(signature.name);
  }
  const std::string_view start = asText(file).substr(0, 4096);
  if (start.empty()) throw damagedPicture("the file is empty");
  if (start.find("<svg") != std::string_view::npos) throw unsupportedPicture("SVG");
  throw Error("unsupported-format", "This is not a PNG, JPEG, WebP, AVIF, GIF, BMP or TIFF picture.");
}

const Writing& writingOf(std::string_view name) {
  for (const Format* format : kFormats) {
    if (format->name == name && format->writing) return *format->writing;
  }
  throw std::invalid_argument("That format is not written.");
}

}  // namespace kakudai
