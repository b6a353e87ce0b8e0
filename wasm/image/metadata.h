#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "image/bytes.h"
#include "image/orientation.h"

namespace kakudai {

constexpr double kInchesPerMetre = 1 / 0.0254;
// The largest ICC profile that is kept. It is just under what JPEG's segments can hold.
constexpr std::size_t kMaxProfileBytes = 16'000'000;

// Pixels a metre or, where not `absolute`, only the shape of a pixel.
struct Resolution {
  double x = 0;
  double y = 0;
  bool absolute = true;
};

// None also stands for a profile that no result can use, such as one for CMYK.
enum class ProfileSpace : std::uint8_t { None, Grey, Rgb };

// How much an HDR screen brightens each part of a photo. codecs/gain_map.h reads and writes it.
struct GainMap {
  // A whole file, which is stored the same way up as the photo.
  ByteBuffer jpeg;
  Orientation orientation;
  // A maker's note with just the two numbers that Apple's maps need, or empty.
  ByteBuffer appleHeadroom;
};

// Rgb includes grey. CMYK has four channels that run from no ink to full, and Lab is encoded as in ICC
// version 4.
enum class ColourModel : std::uint8_t { Rgb, Cmyk, Lab };

// What a result inherits from its source. Only image/colour applies it to samples.
struct Metadata {
  ColourModel model = ColourModel::Rgb;
  // An ICC profile, or empty.
  ByteBuffer profile;
  // PNG's colour chunks by name. AVIF's colour codes are kept as "cICP".
  std::map<std::string, ByteBuffer> colourChunks;
  std::optional<Resolution> resolution;
  // The source's descriptive metadata, unchanged. codecs/kept_metadata.h picks what a result keeps.
  ByteBuffer exif;
  ByteBuffer xmp;
  ByteBuffer iptc;
  // In UTF-8, under PNG's keywords.
  std::map<std::string, std::string> texts;
  std::optional<GainMap> gainMap;
  // An indexed file's entries as RGBA, in its order. Empty where its frames do not share them.
  ByteBuffer palette;

  void addText(const std::string& keyword, const std::string& text) {
    if (!text.empty()) texts.emplace(keyword, text);
  }
  [[nodiscard]] ProfileSpace profileSpace() const;
  // The data of the PNG colour chunk of this name, or nothing.
  [[nodiscard]] ByteView colourChunk(const std::string& name) const;
};

}  // namespace kakudai
