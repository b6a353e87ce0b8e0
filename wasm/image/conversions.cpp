#include "image/conversions.h"

#include <algorithm>
#include <limits>
#include <span>

namespace kakudai {
namespace {

template <typename Work>
void forSamples(Samples& samples, Work work) {
  if (samples.layout.depth == 8) return work(std::span(samples.bytes));
  work(std::span(reinterpret_cast<std::uint16_t*>(samples.bytes.data()), samples.bytes.size() / 2));
}

}  // namespace

ByteBuffer withChannelsOf(const SampleLayout& layout, ByteView samples, int channels) {
  if (channels == layout.channels) return {samples.begin(), samples.end()};
  const SampleLayout wanted{layout.size, channels, layout.depth};
  ByteBuffer result(wanted.bytes());
  forLayout(layout, [&]<typename Sample>(auto stored, Sample) {
    auto* out = reinterpret_cast<Sample*>(result.data());
    const auto* end = reinterpret_cast<const Sample*>(samples.data() + samples.size());
    for (const auto* in = reinterpret_cast<const Sample*>(samples.data()); in != end; in += stored) {
      for (int channel = 0; channel < (channels < 3 ? 1 : 3); ++channel)
        *out++ = in[stored < 3 ? 0 : channel];
      if (wanted.hasAlpha()) *out++ = stored % 2 == 0 ? in[stored - 1] : std::numeric_limits<Sample>::max();
    }
  });
  return result;
}

void fillDepth(Samples& samples, int bits) {
  if (bits == samples.layout.depth) return;
  const std::uint32_t stored = (1U << bits) - 1;
  const std::uint32_t full = (1U << samples.layout.depth) - 1;
  forSamples(samples, [&](auto values) {
    for (auto& value : values) value = (std::min<std::uint32_t>(value, stored) * full + stored / 2) / stored;
  });
}

void unpremultiply(Samples& samples) {
  const int channels = samples.layout.channels;
  const std::uint32_t full = (1U << samples.layout.depth) - 1;
  forSamples(samples, [&](auto values) {
    for (std::size_t at = 0; at < values.size(); at += channels) {
      const std::uint32_t alpha = values[at + channels - 1];
      if (alpha == 0) continue;
      for (auto& value : values.subspan(at, channels - 1))
        value = std::min((value * full + alpha / 2) / alpha, full);
    }
  });
}

}  // namespace kakudai
