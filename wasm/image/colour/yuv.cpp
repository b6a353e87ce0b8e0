#include "image/colour/yuv.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <stdexcept>
#include <string>
#include <vector>

#include "error.h"
#include "image/pixel_vectors.h"
#include "rounding.h"

namespace kakudai {
namespace {

// The planes are then green, blue and red.
constexpr int kIdentityMatrix = 0;
constexpr int kYuvRowsPerTask = 16;

// The shares of red and blue in luma. With RGB and luma from 0 to 1 and chroma from -0.5 to 0.5, blue is
// luma + blueGain() * Cb, and red likewise.
struct LumaWeights {
  float red;
  float blue;

  [[nodiscard]] float green() const { return 1 - red - blue; }
  [[nodiscard]] float redGain() const { return 2 * (1 - red); }
  [[nodiscard]] float blueGain() const { return 2 * (1 - blue); }
};

LumaWeights lumaWeightsOf(int matrix) {
  switch (matrix) {
    case 1:
      return {0.2126F, 0.0722F};
    case 4:
      return {0.30F, 0.11F};
    case 5:
    case 6:
      return {0.299F, 0.114F};
    case 7:
      return {0.212F, 0.087F};
    case 9:
      return {0.2627F, 0.0593F};
    default:
      throw Error("unsupported-format", "The video's colour matrix, number " + std::to_string(matrix) +
                                            " of ITU-T H.273, is not one that Kakudai reads.");
  }
}

// A sample is zero + span * value.
struct Quantisation {
  float zero;
  float span;
};

Quantisation lumaQuantisation(int depth, bool isFullRange) {
  const auto step = static_cast<float>(1 << (depth - 8));
  return isFullRange ? Quantisation{0, 256 * step - 1} : Quantisation{16 * step, 219 * step};
}

Quantisation chromaQuantisation(int depth, bool isFullRange) {
  const auto step = static_cast<float>(1 << (depth - 8));
  return {128 * step, isFullRange ? 256 * step - 1 : 224 * step};
}

// Adds `weight` times the values of a run of samples, which lie `step` apart, to `values`.
[[gnu::noinline]] void addSamples(const std::uint8_t* from, int depth, int step, Quantisation quantisation,
                                  float weight, std::span<float> values) {
  const float factor = weight / quantisation.span;
  const auto add = [&](const auto* samples) {
    for (std::size_t x = 0; x < values.size(); ++x)
      values[x] += (static_cast<float>(samples[x * step]) - quantisation.zero) * factor;
  };
  depth > 8 ? add(reinterpret_cast<const std::uint16_t*>(from)) : add(from);
}

// One chroma plane at the places of a row's pixels, interpolated linearly.
std::vector<float> upsampledChroma(ByteView planes, const YuvLayout& layout, Quantisation quantisation,
                                   int plane, int y) {
  const auto [width, height] = layout.chromaSize();
  const int step = layout.isInterleaved ? 2 : 1;
  std::vector<float> chroma(width);
  const auto addRow = [&](int row, float weight) {
    const std::size_t first = layout.lumaSamples() +
                              plane * (layout.isInterleaved ? 1 : layout.chromaSamples()) +
                              static_cast<std::size_t>(std::clamp(row, 0, height - 1)) * width * step;
    addSamples(&planes[first * layout.sampleBytes()], layout.depth, step, quantisation, weight, chroma);
  };
  addRow(layout.halvesRows ? y / 2 : y, layout.halvesRows ? 0.75F : 1);
  if (layout.halvesRows) addRow(y / 2 + (y % 2 == 0 ? -1 : 1), 0.25F);
  if (!layout.halvesColumns) return chroma;
  chroma.push_back(chroma.back());
  std::vector<float> wide(2 * width);
  for (int x = 0; x < width; ++x) {
    wide[2 * x] = chroma[x];
    wide[2 * x + 1] = (chroma[x] + chroma[x + 1]) / 2;
  }
  return wide;
}

// Stores values from 0 to 1 as one channel of a row of RGB.
[[gnu::noinline]] void storeChannel(const std::vector<float>& values, int channel, int y, Samples& rgb) {
  const auto store = [&]<typename Sample>(Sample* to, float most) {
    for (int x = 0; x < rgb.layout.size.width; ++x)
      to[3 * x + channel] = static_cast<Sample>(toSample(std::min(values[x], 1.0F) * most));
  };
  std::uint8_t* const row = &rgb.bytes[rgb.layout.offset(y, 0)];
  rgb.layout.depth > 8 ? store(reinterpret_cast<std::uint16_t*>(row), kFull) : store(row, 255);
}

// Red, green and blue of four pixels, from 0 to 65535.
std::array<FourFloats, 3> channelsOf(const Pixel* pixels) {
  using FourIntegers = std::int32_t __attribute__((vector_size(16)));
  std::array<FourWords, 2> words{};
  std::memcpy(words.data(), pixels, sizeof words);
  const FourWords redGreen = __builtin_shufflevector(words[0], words[1], 0, 2, 4, 6);
  const FourWords blueAlpha = __builtin_shufflevector(words[0], words[1], 1, 3, 5, 7);
  const auto floats = [](FourWords four) {
    return __builtin_convertvector(std::bit_cast<FourIntegers>(four), FourFloats);
  };
  return {floats(redGreen & kFull), floats(redGreen >> 16), floats(blueAlpha & kFull)};
}

// Quantises values that are `scale` times too large, and stores them from the sample `first` on.
[[gnu::noinline]] void storeSamples(std::span<const float> values, float scale, Quantisation quantisation,
                                    int depth, std::size_t first, std::uint8_t* planes) {
  const float factor = quantisation.span / scale;
  const auto store = [&]<typename Sample>(Sample* to) {
    std::ranges::transform(values, to + first, [&](float value) {
      return static_cast<Sample>(toSample(quantisation.zero + value * factor));
    });
  };
  depth > 8 ? store(reinterpret_cast<std::uint16_t*>(planes)) : store(planes);
}

float sumOf(FourFloats values) { return values[0] + values[1] + values[2]; }

// Of 8-bit red, green and blue. A channel at either end may have been clipped, and so counts next to nothing.
FourFloats trustIn(FourFloats pixel) {
  constexpr float kDoubtful = 1e-4F;
  return ((pixel > 0) & (pixel < 255)) ? FourFloats{} + 1 : FourFloats{} + kDoubtful;
}

// Each channel less luma, which the four pixels that share their chroma have in common.
FourFloats tintOf(const std::array<FourFloats, 4>& block, FourFloats lumaShares) {
  FourFloats sum{};
  float weights = 0;
  for (const FourFloats pixel : block) {
    const FourFloats trust = trustIn(pixel);
    const float weight = trust[0] * trust[1] * trust[2];
    sum += (pixel - sumOf(pixel * lumaShares)) * weight;
    weights += weight;
  }
  return sum / weights;
}

float lumaOf(FourFloats pixel, FourFloats tint, FourFloats lumaShares) {
  const FourFloats weights = trustIn(pixel) * lumaShares;
  return sumOf((pixel - tint) * weights) / sumOf(weights);
}

}  // namespace

Samples rgbOfYuv(ByteView planes, const YuvLayout& layout, int matrix, bool isFullRange, int rgbDepth,
                 Workers& workers) {
  if (planes.size() != layout.bytes()) throw std::invalid_argument("The planes do not fill their layout");
  const bool isRgb = matrix == kIdentityMatrix;
  const LumaWeights weights = isRgb ? LumaWeights{} : lumaWeightsOf(matrix);
  const Quantisation luma = lumaQuantisation(layout.depth, isFullRange);
  const Quantisation chroma = isRgb ? luma : chromaQuantisation(layout.depth, isFullRange);
  const auto [width, height] = layout.size;
  Samples rgb{{layout.size, 3, rgbDepth}, {}};
  rgb.bytes.resize(rgb.layout.bytes());
  workers.forEach(divideUp(height, kYuvRowsPerTask), [&](int task) {
    for (int y = task * kYuvRowsPerTask; y < std::min((task + 1) * kYuvRowsPerTask, height); ++y) {
      // Each starts as a plane's values, and becomes a colour in place.
      std::vector<float> green(width);
      addSamples(&planes[layout.sampleBytes() * y * width], layout.depth, 1, luma, 1, green);
      std::vector<float> blue = upsampledChroma(planes, layout, chroma, 0, y);
      std::vector<float> red = upsampledChroma(planes, layout, chroma, 1, y);
      const LumaWeights own = weights;
      for (int x = 0; x < (isRgb ? 0 : width); ++x) {
        blue[x] = green[x] + own.blueGain() * blue[x];
        red[x] = green[x] + own.redGain() * red[x];
        green[x] = (green[x] - own.red * red[x] - own.blue * blue[x]) / own.green();
      }
      storeChannel(red, 0, y, rgb);
      storeChannel(green, 1, y, rgb);
      storeChannel(blue, 2, y, rgb);
    }
  });
  return rgb;
}

ByteBuffer recoverYuv(ByteView pixels, Size size, const RgbConversion& conversion, Workers& workers) {
  const YuvLayout layout{size};
  if (pixels.size() != 4 * layout.lumaSamples())
    throw std::invalid_argument("The pixels do not fill a frame");
  const LumaWeights weights = lumaWeightsOf(conversion.matrix);
  const Quantisation luma = lumaQuantisation(8, false);
  const Quantisation chroma = chromaQuantisation(8, false);
  // The decoder's blue has only this share of what chroma should add, but its green is that of true blue.
  const float share = conversion.capsBlue ? std::min(2 * chroma.span / 255 / weights.blueGain(), 1.0F) : 1;
  const FourFloats shares = FourFloats{weights.red, weights.green(), weights.blue / share, 0} /
                            (1 - weights.blue + weights.blue / share);
  const auto [chromaWidth, chromaHeight] = layout.chromaSize();
  const int redAt = conversion.isBlueFirst ? 2 : 0;
  ByteBuffer planes(layout.bytes());
  workers.forEach(chromaHeight, [&](int row) {
    const std::array<std::size_t, 2> starts{
        static_cast<std::size_t>(2 * row) * size.width,
        static_cast<std::size_t>(std::min(2 * row + 1, size.height - 1)) * size.width};
    std::array<std::vector<float>, 2> lumas;
    for (std::vector<float>& line : lumas) line.resize(2 * chromaWidth);
    std::vector<float> blues(chromaWidth);
    std::vector<float> reds(chromaWidth);
    for (int column = 0; column < chromaWidth; ++column) {
      std::array<FourFloats, 4> block{};
      for (int at = 0; at < 4; ++at) {
        const std::uint8_t* const pixel =
            &pixels[4 * (starts[at / 2] + std::min(2 * column + at % 2, size.width - 1))];
        block[at] = FourFloats{1.0F * pixel[redAt], 1.0F * pixel[1], 1.0F * pixel[2 - redAt], 0};
      }
      const FourFloats tint = tintOf(block, shares);
      reds[column] = tint[0];
      blues[column] = tint[2];
      for (int at = 0; at < 4; ++at) lumas[at / 2][2 * column + at % 2] = lumaOf(block[at], tint, shares);
    }
    for (const int line : {0, 1})
      storeSamples(std::span(lumas[line]).first(size.width), 255, luma, 8, starts[line], planes.data());
    const std::size_t first = layout.lumaSamples() + static_cast<std::size_t>(row) * chromaWidth;
    storeSamples(blues, 255 * share * weights.blueGain(), chroma, 8, first, planes.data());
    storeSamples(reds, 255 * weights.redGain(), chroma, 8, first + layout.chromaSamples(), planes.data());
  });
  return planes;
}

void writeYuvRows(std::span<const Pixel> upper, std::span<const Pixel> lower, int y, const YuvLayout& layout,
                  int matrix, std::uint8_t* planes) {
  const LumaWeights weights = lumaWeightsOf(matrix);
  const int width = layout.size.width;
  // Blue and red less luma, summed over both rows. They start one place early, for the filter below.
  const int stride = roundUp(width, 4) + 4;
  std::vector<float> scratch(3 * stride);
  float* const lumas = scratch.data();
  float* const blues = lumas + stride + 1;
  float* const reds = blues + stride;
  for (const int row : {0, 1}) {
    const std::span<const Pixel> pixels = row == 0 ? upper : lower;
    const int count = static_cast<int>(pixels.size());
    std::array<Pixel, 4> last;
    for (int x = 0; x < width; x += 4) {
      const bool isWhole = x + 4 <= count;
      for (int lane = 0; !isWhole && lane < 4; ++lane) last[lane] = pixels[std::min(x + lane, count - 1)];
      const auto [red, green, blue] = channelsOf(isWhole ? &pixels[x] : last.data());
      const FourFloats luma = red * weights.red + green * weights.green() + blue * weights.blue;
      storeFour(luma, lumas + x);
      storeFour(loadFour(blues + x) + blue - luma, blues + x);
      storeFour(loadFour(reds + x) + red - luma, reds + x);
    }
    storeSamples({lumas, static_cast<std::size_t>(width)}, kFull, lumaQuantisation(layout.depth, false),
                 layout.depth, static_cast<std::size_t>(y + row) * width, planes);
  }
  const auto storeChroma = [&](float* sums, float gain, int plane) {
    sums[-1] = sums[0];
    for (int x = 0; x < width / 2; ++x) lumas[x] = sums[2 * x - 1] + 2 * sums[2 * x] + sums[2 * x + 1];
    const std::size_t first = layout.lumaSamples() + plane * layout.chromaSamples();
    storeSamples({lumas, static_cast<std::size_t>(width / 2)}, 8 * gain * kFull,
                 chromaQuantisation(layout.depth, false), layout.depth,
                 first + static_cast<std::size_t>(y / 2) * (width / 2), planes);
  };
  storeChroma(blues, weights.blueGain(), 0);
  storeChroma(reds, weights.redGain(), 1);
}

}  // namespace kakudai
