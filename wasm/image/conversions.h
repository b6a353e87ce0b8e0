#pragma once

#include "image/samples.h"

// From samples as files store them to those of a picture.
namespace kakudai {

// Channels that are added repeat grey, or are opaque. Colour must not be dropped unless it is grey.
ByteBuffer withChannelsOf(const SampleLayout& layout, ByteView samples, int channels);

// Stretches samples that use only their lowest `bits`.
void fillDepth(Samples& samples, int bits);

void unpremultiply(Samples& samples);

// By plain arithmetic. The inks are four samples that run from none to full, or the other way where
// `inverted`.
template <typename Sample>
void inksToRgb(const Sample* inks, bool inverted, Sample* rgb) {
  constexpr std::uint32_t kWhite = static_cast<Sample>(-1);
  const auto light = [&](int ink) -> std::uint32_t { return inverted ? inks[ink] : kWhite - inks[ink]; };
  for (int channel = 0; channel < 3; ++channel)
    rgb[channel] = (light(channel) * light(3) + kWhite / 2) / kWhite;
}

}  // namespace kakudai
