#include "upscale/compose.h"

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
  if (setup.hasAlpha) composeAlpha(tile, y, columns, out);
}

}  // namespace kakudai
