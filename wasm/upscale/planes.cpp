#include "upscale/planes.h"

namespace kakudai {
namespace {

template <typename Sample>
void fillPlane(const Rows& pixels, Turn turn, float* plane, const Sample& sample) {
  for (int y = 0; y < pixels.count; ++y) {
    const auto [first, step] = turn.trackOf({pixels.width, pixels.count}, y);
    const Pixel* const row = pixels.row(y);
    for (int x = 0; x < pixels.width; ++x)
      plane[first + x * step] = static_cast<float>(sample(row[x])) / kFull;
  }
}

}  // namespace

Rect Turn::placeOf(Rect part, Size upright) const {
  if ((index_ & 1) != 0) part.x = upright.width - part.right();
  if ((index_ & 2) != 0) part.y = upright.height - part.bottom();
  return transposes() ? Rect{part.y, part.x, part.height, part.width} : part;
}

Turn::Track Turn::trackOf(Size upright, int y) const {
  const bool mirrored = (index_ & 1) != 0;
  const std::ptrdiff_t row = (index_ & 2) != 0 ? upright.height - 1 - y : y;
  const std::ptrdiff_t column = mirrored ? upright.width - 1 : 0;
  const std::ptrdiff_t direction = mirrored ? -1 : 1;
  if (transposes()) return {column * upright.height + row, direction * upright.height};
  return {row * upright.width + column, direction};
}

void appendTensor(const Rows& pixels, Plane plane, int channels, Turn turn, std::vector<float>& tensor) {
  const std::size_t area = static_cast<std::size_t>(pixels.width) * pixels.count;
  const std::size_t start = tensor.size();
  tensor.resize(start + channels * area);
  for (int channel = 0; channel < channels; ++channel) {
    float* const to = &tensor[start + channel * area];
    if (plane == Plane::Colour && channels == 1) {
      fillPlane(pixels, turn, to, [](Pixel pixel) { return brightness(pixel.red, pixel.green, pixel.blue); });
    } else {
      constexpr std::uint16_t Pixel::* kColours[] = {&Pixel::red, &Pixel::green, &Pixel::blue};
      const auto member = plane == Plane::Alpha ? &Pixel::alpha : kColours[channel];
      fillPlane(pixels, turn, to, [member](const Pixel& pixel) { return pixel.*member; });
    }
  }
}

void addUpright(std::span<const float> turned, Turn turn, Size size, std::span<float> sums) {
  const std::size_t area = static_cast<std::size_t>(size.width) * size.height;
  float* to = sums.data();
  for (std::size_t plane = 0; plane < sums.size(); plane += area) {
    for (int y = 0; y < size.height; ++y, to += size.width) {
      const auto [first, step] = turn.trackOf(size, y);
      const float* const from = &turned[plane + first];
      for (int x = 0; x < size.width; ++x) to[x] += from[x * step];
    }
  }
}

}  // namespace kakudai
