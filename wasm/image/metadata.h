#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "image/bytes.h"

namespace kakudai {

constexpr double kInchesPerMetre = 1 / 0.0254;
// Just under what JPEG can hold.
constexpr std::size_t kMaxProfileBytes = 16'000'000;

// Pixels a metre or, where not `absolute`, only the shape of a pixel.
struct Resolution {
  double x = 0;
  double y = 0;
  bool absolute = true;
};

// None also stands for a profile that no result can use, such as one for CMYK.
enum class ProfileSpace : std::uint8_t { None, Grey, Rgb };

// What a result inherits from its source. It describes the samples and is never applied to them.
struct Metadata {
  // An ICC profile, or empty.
  ByteBuffer profile;
  // PNG's colour chunks by name. AVIF's colour codes are kept as "cICP".
  std::map<std::string, ByteBuffer> colourChunks;
  std::optional<Resolution> resolution;
  // As the file has them. What a result may keep of them is picked when it is written.
  ByteBuffer exif;
  ByteBuffer xmp;

  [[nodiscard]] ProfileSpace profileSpace() const;
};

}  // namespace kakudai
