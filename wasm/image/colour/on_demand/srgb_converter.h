#pragma once

#include <cstdint>
#include <functional>
#include <span>

#include "image/metadata.h"
#include "image/samples.h"

namespace kakudai {

// What a conversion does, which the user may be told.
enum class Conversion : std::uint8_t {
  // The samples are sRGB already, or their profile is unusable, so that viewers show them as sRGB.
  None,
  // From CMYK or Lab, which are never written.
  FromModel,
  FromInksWithoutProfile,
  FromColourSpace,
  ToneMap,
};

// Converts samples of any colour model and space to sRGB. Their depth and alpha stay, and so does grey.
class SrgbConverter {
 public:
  // Only the layout's channels and depth are used, not its size.
  SrgbConverter(const SampleLayout& layout, const Metadata& metadata);

  [[nodiscard]] Conversion conversion() const { return conversion_; }
  [[nodiscard]] int resultChannels() const { return (colours_ == 1 ? 1 : 3) + (hasAlpha_ ? 1 : 0); }

  // Takes whole pixels.
  [[nodiscard]] ByteBuffer convert(ByteView samples) const;

  // From 16-bit RGB, Lab or CMYK to 16-bit RGB.
  using Mapping = std::function<void(std::span<const std::uint16_t>, std::span<std::uint16_t>)>;

 private:
  template <typename Sample>
  void convertPixels(const Sample* in, std::size_t count, Sample* out) const;

  SampleLayout layout_;
  int colours_;
  bool hasAlpha_;
  Conversion conversion_ = Conversion::None;
  Mapping mapping_;
};

}  // namespace kakudai
