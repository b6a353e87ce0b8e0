#include "image/compositor.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "image/conversions.h"

namespace kakudai {
namespace {

template <typename Sample>
void blendOver(const Sample* top, int count, Sample* bottom) {
  constexpr Sample kOpaque = std::numeric_limits<Sample>::max();
  for (; count > 0; --count, top += 4, bottom += 4) {
    if (top[3] == kOpaque) std::copy_n(top, 4, bottom);
    if (top[3] == kOpaque || top[3] == 0) continue;
    const double over = top[3];
    const double under = bottom[3] * (1 - over / kOpaque);
    for (int channel = 0; channel < 3; ++channel) {
      bottom[channel] = std::lround((top[channel] * over + bottom[channel] * under) / (over + under));
    }
    bottom[3] = std::lround(over + under);
  }
}

}  // namespace

Compositor::Compositor(Size size, int depth) : canvas_{{size, 4, depth}} {
  canvas_.bytes.resize(canvas_.layout.bytes());
}

Samples Compositor::draw(const Samples& part, Rect place, bool blends, Disposal disposal) {
  const SampleLayout& layout = canvas_.layout;
  const SampleLayout partLayout{place.size(), 4, layout.depth};
  const ByteBuffer rgba = withChannelsOf(part.layout, part.bytes, 4);
  const Rect visible = place.within(wholeOf(layout.size));
  const std::size_t rowBytes = visible.width * layout.pixelBytes();
  Samples frame = canvas_;
  for (int y = visible.y; y < visible.bottom(); ++y) {
    const std::uint8_t* const from = &rgba[partLayout.offset(y - place.y, visible.x - place.x)];
    std::uint8_t* const to = &frame.bytes[layout.offset(y, visible.x)];
    if (!blends) {
      std::copy_n(from, rowBytes, to);
    } else if (layout.depth == 8) {
      blendOver(from, visible.width, to);
    } else {
      blendOver(reinterpret_cast<const std::uint16_t*>(from), visible.width,
                reinterpret_cast<std::uint16_t*>(to));
    }
    std::uint8_t* const kept = &canvas_.bytes[layout.offset(y, visible.x)];
    if (disposal == Disposal::Keep) std::copy_n(to, rowBytes, kept);
    if (disposal == Disposal::Clear) std::fill_n(kept, rowBytes, 0);
  }
  return frame;
}

}  // namespace kakudai
