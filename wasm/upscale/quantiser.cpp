#include "upscale/quantiser.h"

#include <limits>
#include <span>

#include "image/pixel_vectors.h"

namespace kakudai {
namespace {

// From 0 to 65535. Any regular pattern would beat against a screentone's, so this has none.
std::uint32_t ditherAt(int y, int x) {
  std::uint32_t bits =
      static_cast<std::uint32_t>(x) * 0x9E3779B1U + static_cast<std::uint32_t>(y) * 0x85EBCA77U;
  bits = (bits ^ bits >> 15) * 0x2C1B3C6DU;
  return (bits ^ bits >> 13) * 0x297A2D39U >> 16;
}

// Paper and ink within half a step of white and black get no speckles.
std::uint16_t toSixteenGreys(std::uint16_t sample, std::uint32_t dither) {
  constexpr std::uint32_t kStep = kFull / 15;
  if (sample < kStep / 2) return 0;
  if (sample > kFull - kStep / 2) return kFull;
  return (sample + (dither * kStep >> 16)) / kStep * kStep;
}

}  // namespace

Quantiser::Quantiser(const Picture& picture, const JobSpec& spec, Workers& workers, RowSink& next)
    : look_(spec.look),
      weighsByAlpha_(!spec.alphaIsData),
      sourceSize_(picture.size()),
      output_(spec.output),
      window_(spec.window),
      source_(picture, {spec.wraps.across ? Border::Wrap : Border::Replicate,
                        spec.wraps.down ? Border::Wrap : Border::Replicate}),
      workers_(workers),
      next_(next) {}

// The closest of the whole palette would give a sprite a fringe of whatever lies between its colour and the
// key's.
void Quantiser::snapToSource(int y, Pixel* pixels) const {
  const auto under = [](int position, int source, int output) {
    return static_cast<int>((position + 0.5) * source / output);
  };
  const auto columnUnder = [&](int x) { return under(window_.x + x, sourceSize_.width, output_.width); };
  const auto seen = [&](Pixel pixel) {
    const FourFloats values = floatsOf(pixel);
    const float visible = weighsByAlpha_ ? values[3] / kFull : 1;
    return values * FourFloats{visible, visible, visible, 1};
  };
  const int left = columnUnder(0);
  Patch around;
  source_.cut({left - 1, under(y, sourceSize_.height, output_.height) - 1,
               columnUnder(window_.width - 1) - left + 3, 3},
              around);
  for (int x = 0; x < window_.width; ++x) {
    const FourFloats wanted = seen(pixels[x]);
    float least = std::numeric_limits<float>::max();
    for (const int neighbour : {4, 1, 3, 5, 7, 0, 2, 6, 8}) {
      const Pixel candidate = around.row(neighbour / 3)[columnUnder(x) - left + neighbour % 3];
      const FourFloats difference = seen(candidate) - wanted;
      const FourFloats squares = difference * difference;
      const float distance = squares[0] + squares[1] + squares[2] + squares[3];
      if (distance >= least) continue;
      least = distance;
      pixels[x] = candidate;
    }
  }
}

void Quantiser::write(const Rows& rows) {
  std::vector<Pixel> band(static_cast<std::size_t>(rows.count) * rows.width);
  workers_.forEach(rows.count, [&](int row) {
    const int y = window_.y + written_ + row;
    Pixel* const pixels = &band[row * rows.width];
    std::copy_n(rows.row(row), rows.width, pixels);
    if (look_.snapsToSource) snapToSource(y, pixels);
    for (int x = 0; x < rows.width; ++x) {
      Pixel& pixel = pixels[x];
      if (look_.hasSixteenGreys)
        pixel.red = pixel.green = pixel.blue = toSixteenGreys(pixel.green, ditherAt(y, window_.x + x));
      if (look_.hasHardAlpha) pixel.alpha = pixel.alpha > kFull / 2 ? kFull : 0;
    }
  });
  next_.write({band.data(), rows.width, rows.width, rows.count});
  written_ += rows.count;
}

}  // namespace kakudai
