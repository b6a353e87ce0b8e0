#include "upscale/tile.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace kakudai {
namespace {

constexpr int kBicubicRadius = 2;

// A network's values run from 0 to 1.
std::uint16_t fromUnit(float value) { return toSample(value * kFull); }

struct CubicTaps {
  int first;
  std::array<float, 4> weights;
};

// Catmull-Rom.
CubicTaps cubicTaps(int position, int scale) {
  const float centre = (static_cast<float>(position) + 0.5F) / static_cast<float>(scale) - 0.5F;
  const float t = centre - std::floor(centre);
  const float s = 1 - t;
  return {
      static_cast<int>(std::floor(centre)) - 1,
      {-0.5F * t * s * s, 1 + t * t * (1.5F * t - 2.5F), 1 + s * s * (1.5F * s - 2.5F), -0.5F * s * t * t}};
}

float interpolate(const Patch& patch, const CubicTaps& down, const CubicTaps& across,
                  std::uint16_t Pixel::* member) {
  float sum = 0;
  for (int dy = 0; dy < 4; ++dy) {
    const Pixel* const row = patch.row(down.first + dy) + across.first;
    for (int dx = 0; dx < 4; ++dx)
      sum += down.weights[dy] * across.weights[dx] * static_cast<float>(row[dx].*member);
  }
  return sum / kFull;
}

bool hasOneAlphaAround(const Patch& patch, int y, int x) {
  const std::uint16_t alpha = patch.row(y)[x].alpha;
  for (int row = y - 1; row <= y + 1; ++row) {
    const Pixel* const pixel = patch.row(row) + x;
    if (pixel[-1].alpha != alpha || pixel[0].alpha != alpha || pixel[1].alpha != alpha) return false;
  }
  return true;
}

}  // namespace

Tile::Tile(const PassSetup& setup, bool handsOver)
    : setup_(setup), surround_(std::max(setup.geometry.context, kBicubicRadius)), handsOver_(handsOver) {}

void Tile::cut(const Source& source, Rect delivered) {
  const Geometry& geometry = setup_.geometry;
  source.cut({delivered.x - surround_, delivered.y - surround_, delivered.width + 2 * surround_,
              delivered.height + 2 * surround_},
             patch_);
  outputSize_ = {(delivered.width + 2 * geometry.margin) * geometry.scale,
                 (delivered.height + 2 * geometry.margin) * geometry.scale};
  const auto differs = [&](const Pixel& pixel) { return pixel.alpha != patch_.pixels[0].alpha; };
  const bool infersAlpha = setup_.alphaNetwork && std::ranges::any_of(patch_.pixels, differs);
  if (!infersAlpha) alphaHandover_.clear();
  run_ = 0;
  runs_ = setup_.tta * (infersAlpha ? 2 : 1);
}

Rows Tile::networkInput() const {
  const int inset = surround_ - setup_.geometry.context;
  const Size size = patch_.size;
  return {patch_.row(inset) + inset, size.width, size.width - 2 * inset, size.height - 2 * inset};
}

void Tile::request(Exchange& exchange) {
  const Rows pixels = networkInput();
  const int channels = setup_.geometry.channels;
  exchange.request = {setup_.whole ? Request::Kind::Whole : Request::Kind::Tile, setup_.networkOf(plane()), 1,
                      channels, turn().sizeOf({pixels.width, pixels.count})};
  exchange.input.clear();
  appendTensor(pixels, plane(), channels, turn(), exchange.input);
  exchange.gates = plane() == Plane::Colour ? setup_.colourGates : setup_.alphaGates;
  std::vector<float>& handover = plane() == Plane::Colour ? colourHandover_ : alphaHandover_;
  exchange.handover = handsOver_ ? &handover : nullptr;
  exchange.output.resize(static_cast<std::size_t>(channels) * outputSize_.width * outputSize_.height);
}

void Tile::accept(Exchange& exchange) {
  std::vector<float>& sums = plane() == Plane::Colour ? colour_ : alpha_;
  if (run_ % setup_.tta == 0) {
    sums.swap(exchange.output);
  } else {
    addUpright(exchange.output, turn(), outputSize_, sums);
  }
  ++run_;
}

void Tile::endRow() {
  colourHandover_.clear();
  alphaHandover_.clear();
}

const float* Tile::outputRow(const std::vector<float>& sums, int channel, int y) const {
  const int margin = setup_.geometry.margin * setup_.geometry.scale;
  const std::size_t plane = channel % setup_.geometry.channels;
  return &sums[(plane * outputSize_.height + margin + y) * outputSize_.width + margin];
}

void Tile::composeRow(int y, Span columns, Pixel* out) const {
  if (setup_.geometry.channels == 1 && !setup_.grey) {
    composeBrightness(y, columns, out);
  } else {
    composeColour(y, columns, out);
  }
  if (setup_.hasAlpha) composeAlpha(y, columns, out);
}

void Tile::composeColour(int y, Span columns, Pixel* out) const {
  const float share = 1 / static_cast<float>(setup_.tta);
  const float* const red = outputRow(colour_, 0, y);
  const float* const green = outputRow(colour_, 1, y);
  const float* const blue = outputRow(colour_, 2, y);
  if (setup_.grey) {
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
void Tile::composeBrightness(int y, Span columns, Pixel* out) const {
  const int scale = setup_.geometry.scale;
  const float* const sums = outputRow(colour_, 0, y);
  const CubicTaps down = cubicTaps(y + surround_ * scale, scale);
  for (int x = columns.start; x < columns.end; ++x) {
    const CubicTaps across = cubicTaps(x + surround_ * scale, scale);
    const float red = interpolate(patch_, down, across, &Pixel::red);
    const float green = interpolate(patch_, down, across, &Pixel::green);
    const float blue = interpolate(patch_, down, across, &Pixel::blue);
    const float change = sums[x] / static_cast<float>(setup_.tta) - brightness(red, green, blue);
    *out++ = {fromUnit(red + change), fromUnit(green + change), fromUnit(blue + change), kFull};
  }
}

// Networks do not keep flat values exactly, so alpha is copied wherever the source has just one around it.
void Tile::composeAlpha(int y, Span columns, Pixel* out) const {
  const int scale = setup_.geometry.scale;
  const bool inferred = runs_ > setup_.tta;
  const CubicTaps down = cubicTaps(y + surround_ * scale, scale);
  const int sourceY = y / scale + surround_;
  for (int x = columns.start; x < columns.end; ++x, ++out) {
    const int sourceX = x / scale + surround_;
    if (hasOneAlphaAround(patch_, sourceY, sourceX)) {
      out->alpha = patch_.row(sourceY)[sourceX].alpha;
    } else if (inferred) {
      const float sum = outputRow(alpha_, 0, y)[x] + outputRow(alpha_, 1, y)[x] + outputRow(alpha_, 2, y)[x];
      out->alpha = fromUnit(sum / static_cast<float>(3 * setup_.tta));
    } else {
      out->alpha =
          fromUnit(interpolate(patch_, down, cubicTaps(x + surround_ * scale, scale), &Pixel::alpha));
    }
  }
}

}  // namespace kakudai
