#include "upscale/compose.h"

#include <algorithm>
#include <array>
#include <span>
#include <vector>

#include "image/pixel_vectors.h"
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
  const bool isGrey = setup.grey;
  const auto composeFour = [&](const auto& read, Pixel* to) {
    if (isGrey) {
      const FourWords grey = toSamples((read(red) + read(green) + read(blue)) * (share / 3) * float{kFull});
      storeOpaque(grey, grey, grey, to);
    } else {
      // The share is a power of two, so this rounds as two multiplications would.
      const float factor = share * kFull;
      storeOpaque(toSamples(read(red) * factor), toSamples(read(green) * factor),
                  toSamples(read(blue) * factor), to);
    }
  };
  int x = columns.start;
  for (; x + 4 <= columns.end; x += 4, out += 4)
    composeFour([x](const float* sums) { return loadFour(sums + x); }, out);
  for (; x < columns.end; ++x) {
    std::array<Pixel, 4> four;
    composeFour([x](const float* sums) { return FourFloats{sums[x]}; }, four.data());
    *out++ = four[0];
  }
}

// The colours of some of a patch's columns at the height of one row of the result, less their brightness.
std::vector<FourFloats> chromaRow(const Patch& patch, const CubicTaps& down, Span columns) {
  std::vector<FourFloats> chroma(columns.length());
  const std::ptrdiff_t stride = patch.size.width;
  const Pixel* from = patch.row(down.first) + columns.start;
  const auto [first, second, third, last] = down.weights;
  for (FourFloats& to : chroma) {
    const FourFloats colour = floatsOf(from[0]) * first + floatsOf(from[stride]) * second +
                              floatsOf(from[2 * stride]) * third + floatsOf(from[3 * stride]) * last;
    to = colour - brightness(colour[0], colour[1], colour[2]);
    ++from;
  }
  return chroma;
}

// The network's brightness with bicubic chroma, which is how such networks are meant to be used.
void composeBrightness(const Tile& tile, int y, Span columns, Pixel* out) {
  const PassSetup& setup = tile.setup();
  const int scale = setup.geometry.scale;
  const auto tapsAt = [&](int position) { return cubicTaps(position + setup.halo() * scale, scale); };
  const Span read{tapsAt(columns.start).first, tapsAt(columns.end - 1).first + 4};
  const std::vector<FourFloats> chroma = chromaRow(tile.patch(), tapsAt(y), read);
  const float* const sums = tile.sumRow(Plane::Colour, 0, y) + columns.start;
  const float factor = float{kFull} / static_cast<float>(setup.tta);
  const int width = columns.length();
  // Pixels that are `scale` apart have the same weights.
  for (int phase = 0; phase < std::min(scale, width); ++phase) {
    const CubicTaps across = tapsAt(columns.start + phase);
    const auto [first, second, third, last] = across.weights;
    const FourFloats* from = &chroma[across.first - read.start];
    for (int x = phase; x < width; x += scale, ++from) {
      out[x] =
          toPixel(from[0] * first + from[1] * second + from[2] * third + from[3] * last + sums[x] * factor);
      out[x].alpha = kFull;
    }
  }
}

constexpr int kLevel = kFull / 255;
constexpr int kNear = kLevel * 13 / 10;
constexpr int kFar = 2 * kLevel;

// Whether any sample is close to black or white without being it.
bool hasNearlyPure(const Pixel* pixels, int count) {
  const auto* const samples = reinterpret_cast<const std::uint16_t*>(pixels);
  std::uint16_t least = kFull;
  for (int index = 0; index < 4 * count; ++index) {
    const std::uint16_t away = std::min<std::uint16_t>(samples[index], kFull - samples[index]);
    least = std::min<std::uint16_t>(least, away - 1);  // a pure one wraps round
  }
  return least < kFar;
}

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
  // Most runs have nothing to correct, which is quick to see.
  constexpr int kRun = 64;
  for (int x = columns.start; x < columns.end; x += kRun) {
    const Span run{x, std::min(x + kRun, columns.end)};
    Pixel* const pixels = out + (x - columns.start);
    if (hasNearlyPure(pixels, run.length())) keepPure(tile, y, run, pixels);
  }
  if (setup.hasAlpha) composeAlpha(tile, y, columns, out);
}

}  // namespace kakudai
