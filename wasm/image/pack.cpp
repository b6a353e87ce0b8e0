#include "image/pack.h"

#include <algorithm>
#include <array>
#include <cstring>

namespace kakudai {
namespace {

// Pixels pass through buffers of this many, in loops simple enough to be vectorised.
constexpr int kRun = 256;

template <typename Sample>
Sample toFileSample(std::uint16_t sample) {
  return sizeof(Sample) == 2 ? sample << 8 | sample >> 8 : toByte(sample);
}

template <int kChannels, typename Sample>
void packRun(const Pixel* pixels, int count, std::uint8_t* out) {
  const auto* in = reinterpret_cast<const std::uint16_t*>(pixels);
  if constexpr (kChannels == 4 && sizeof(Sample) == 1) {
    std::transform(in, in + count * 4, out, toByte);
    return;
  }
  std::array<Sample, kRun * 4> samples;
  std::transform(in, in + count * 4, samples.begin(), toFileSample<Sample>);
  constexpr int kColourBytes = (kChannels < 3 ? 1 : kChannels) * sizeof(Sample);
  int x = 0;
  // One store in place of two. The next pixel covers the alpha.
  for (; kColourBytes == 3 && x + 1 < count; ++x, out += 3) std::memcpy(out, &samples[x * 4], 4);
  for (; x < count; ++x, out += kChannels * sizeof(Sample)) {
    std::memcpy(out, &samples[x * 4], kColourBytes);
    if (kChannels == 2) std::memcpy(out + kColourBytes, &samples[x * 4 + 3], sizeof(Sample));
  }
}

}  // namespace

void packRow(const Pixel* pixels, const SampleLayout& layout, bool grey, std::uint8_t* out) {
  std::array<Pixel, kRun> greys;
  forLayout(layout, [&]<typename Sample>(auto channels, Sample) {
    for (int x = 0; x < layout.size.width; x += kRun) {
      const int count = std::min(kRun, layout.size.width - x);
      if (grey) std::transform(pixels + x, pixels + x + count, greys.begin(), withoutTint);
      packRun<channels, Sample>(grey ? greys.data() : pixels + x, count, out + x * layout.pixelBytes());
    }
  });
}

}  // namespace kakudai
