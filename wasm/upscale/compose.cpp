#include "upscale/compose.h"

#include <algorithm>
#include <span>

#include "upscale/bicubic.h"

namespace kakudai {
namespace {

// A network's values run from 0 to 1.
std::uint16_t fromUnit(float value) { return toSample(value * kFull); }

bool hasOneAlphaAround(const Patch& patch, int y, int x) {
  const std::uint16_t alpha = patch.row(y)[x].alpha;
  for (int row = y - 1; row <= y + 1; ++row) {
    const Pixel* const pixel = patch.row(row) + x;
    if (pixel[-1].alpha != alpha || pixel[0].alpha != alpha || pixel[1].alpha != alpha) return false;
  }
  return true;
}

void composeColour(const Tile& tile, int y, Span columns, Pixel* out) {
  const PassSetup& setup = tile.setup();
  const float share = 1 / static_cast<float>(setup.tta);
  const float* const red = tile.sumRow(Plane::Colour, 0, y);
  const float* const green = tile.sumRow(Plane::Colour, 1, y);
  const float* const blue = tile.sumRow(Plane::Colour, 2, y);
  if (setup.grey) {
    for (int x = columns.start; x < columns.end; ++x) {
      const std::uint16_t grey = fromUnit((red[x] + green[x] + blue[x]) * (share / 3));
      *out++ = {grey, grey, grey, kFull};
    }
  } else {
    for (int x = columns.start; x < columns.end; ++x) {
      *out++ = {fromUnit(red[x] * share), fromUnit(green[x] * share), fromUnit(blue[x] * share), kFull};
    }
  }
}

// The network's brightness with bicubic chroma, which is how such networks are meant to be used.
void composeBrightness(const Tile& tile, int y, Span columns, Pixel* out) {
  const PassSetup& setup = tile.setup();
  const int scale = setup.geometry.scale;
  const int halo = setup.halo();
  const float* const sums = tile.sumRow(Plane::Colour, 0, y);
  const CubicTaps down = cubicTaps(y + halo * scale, scale);
  for (int x = columns.start; x < columns.end; ++x) {
    const CubicTaps across = cubicTaps(x + halo * scale, scale);
    const float red = interpolate(tile.patch(), down, across, &Pixel::red);
    const float green = interpolate(tile.patch(), down, across, &Pixel::green);
    const float blue = interpolate(tile.patch(), down, across, &Pixel::blue);
    const float change = sums[x] / static_cast<float>(setup.tta) - brightness(red, green, blue);
    *out++ = {fromUnit(red + change), fromUnit(green + change), fromUnit(blue + change), kFull};
  }
}

constexpr int kLevel = kFull / 255;

// How far a pixel's furthest channel is from a sample.
int distance(const Pixel& pixel, int sample) {
  return std::max(
      {std::abs(pixel.red - sample), std::abs(pixel.green - sample), std::abs(pixel.blue - sample)});
}

// Whether all around a place is that sample at 8 bits.
bool isPureAround(const Patch& patch, int y, int x, int sample) {
  for (int row = y - kBicubicRadius; row <= y + kBicubicRadius; ++row) {
    const std::span pixels(patch.row(row) + x - kBicubicRadius, 2 * kBicubicRadius + 1);
    if (std::ranges::any_of(pixels, [&](const Pixel& pixel) { return 2 * distance(pixel, sample) > kLevel; }))
      return false;
  }
  return true;
}

// Real-CUGAN turns white paper into 254. In flat white or black, what is that near becomes pure. The
// correction fades out up to two levels, so that results that differ a little still do.
void keepPure(const Tile& tile, int y, Span columns, Pixel* out) {
  constexpr int kNear = kLevel * 13 / 10;
  constexpr int kFar = 2 * kLevel;
  const int scale = tile.setup().geometry.scale;
  const int halo = tile.setup().halo();
  for (int x = columns.start; x < columns.end; ++x, ++out) {
    const int pure = out->green > kFull / 2 ? kFull : 0;
    if (std::abs(out->green - pure) >= 2 * kFar || distance(*out, pure) == 0 ||
        !isPureAround(tile.patch(), y / scale + halo, x / scale + halo, pure)) {
      continue;
    }
    for (std::uint16_t* const sample : {&out->red, &out->green, &out->blue}) {
      const int away = std::abs(*sample - pure);
      const int kept = std::min(std::max(away - kNear, 0) * kFar / (kFar - kNear), away);
      *sample = static_cast<std::uint16_t>(std::abs(pure - kept));
    }
  }
}

// Networks do not keep flat values exactly, so alpha is copied wherever the source has just one around it.
void composeAlpha(const Tile& tile, int y, Span columns, Pixel* out) {
  const PassSetup& setup = tile.setup();
  const int scale = setup.geometry.scale;
  const int halo = setup.halo();
  const bool inferred = tile.infersAlpha();
  const CubicTaps down = cubicTaps(y + halo * scale, scale);
  const int sourceY = y / scale + halo;
  for (int x = columns.start; x < columns.end; ++x, ++out) {
    const int sourceX = x / scale + halo;
    if (hasOneAlphaAround(tile.patch(), sourceY, sourceX)) {
      out->alpha = tile.patch().row(sourceY)[sourceX].alpha;
    } else if (inferred) {
      const float sum = tile.sumRow(Plane::Alpha, 0, y)[x] + tile.sumRow(Plane::Alpha, 1, y)[x] +
                        tile.sumRow(Plane::Alpha, 2, y)[x];
      out->alpha = fromUnit(sum / static_cast<float>(3 * setup.tta));
    } else {
      out->alpha =
          fromUnit(interpolate(tile.patch(), down, cubicTaps(x + halo * scale, scale), &Pixel::alpha));
    }
  }
}

}  // namespace

void composeRow(const Tile& tile, int y, Span columns, Pixel* out) {
  const PassSetup& setup = tile.setup();
  if (setup.geometry.channels == 1 && !setup.grey) {
    composeBrightness(tile, y, columns, out);
  } else {
    composeColour(tile, y, columns, out);
  }
  keepPure(tile, y, columns, out);
  if (setup.hasAlpha) composeAlpha(tile, y, columns, out);
}

}  // namespace kakudai
