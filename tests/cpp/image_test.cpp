#include <doctest/doctest.h>
#include <zlib.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <random>
#include <vector>

#include "codecs/decoder.h"
#include "codecs/encoder.h"
#include "codecs/writers/png_filter.h"
#include "codecs/writers/run_coder.h"
#include "image/bleed.h"
#include "image/pack.h"
#include "image/resampler.h"
#include "picture_headers.h"

namespace kakudai {
namespace {

using Pixels = std::vector<Pixel>;

// Any order of tasks must give the same result.
class Backwards : public Workers {
  void forEach(int count, const std::function<void(int)>& task) override {
    while (count > 0) task(--count);
  }
};

struct Collector : RowSink {
  void write(const Rows& rows) override {
    for (int y = 0; y < rows.count; ++y) pixels.insert(pixels.end(), rows.row(y), rows.row(y) + rows.width);
  }
  Pixels pixels;
};

ByteBuffer randomBytes(std::mt19937& random, std::size_t count, int largest = 255) {
  ByteBuffer bytes(count);
  for (std::uint8_t& byte : bytes) byte = random() % (largest + 1);
  return bytes;
}

Pixels pixelsOf(const Picture& picture) {
  const auto [width, height] = picture.size();
  Pixels pixels(static_cast<std::size_t>(width) * height);
  for (int y = 0; y < height; ++y) picture.readRow(y, 0, width, &pixels[y * width]);
  return pixels;
}

void writeInBands(RowSink& sink, const Pixels& pixels, int width, int band) {
  const int height = pixels.size() / width;
  for (int y = 0; y < height; y += band)
    sink.write({&pixels[y * width], width, width, std::min(band, height - y)});
}

int wrapped(int position, int length) { return (position % length + length) % length; }

double naiveWeight(int at, int index, int source, int target) {
  const double step = static_cast<double>(source) / target;
  const double x = std::abs(at + 0.5 - (index + 0.5) * step) / std::max(step, 1.0);
  if (x >= 2) return 0;
  return x < 1 ? 1.5 * x * x * x - 2.5 * x * x + 1 : -0.5 * x * x * x + 2.5 * x * x - 4 * x + 2;
}

// Red and alpha of one target pixel.
std::array<double, 2> naiveResample(const Pixels& pixels, Size source, Size target, int x, int y,
                                    bool wraps) {
  const int beyond = wraps ? 3 : 0;
  double red = 0;
  double alpha = 0;
  double total = 0;
  for (int row = -beyond * source.height; row < (beyond + 1) * source.height; ++row) {
    const double rowWeight = naiveWeight(row, y, source.height, target.height);
    for (int column = -beyond * source.width; rowWeight != 0 && column < (beyond + 1) * source.width;
         ++column) {
      const double weight = rowWeight * naiveWeight(column, x, source.width, target.width);
      const Pixel pixel = pixels[wrapped(row, source.height) * source.width + wrapped(column, source.width)];
      red += weight * pixel.alpha * pixel.red;
      alpha += weight * pixel.alpha;
      total += weight;
    }
  }
  return {std::clamp<double>(red / alpha, 0, kFull), std::clamp<double>(alpha / total, 0, kFull)};
}

int naivePrediction(int filter, int left, int up, int corner) {
  const auto miss = [&](int candidate) { return std::abs(left + up - corner - candidate); };
  const int paeth = std::ranges::min({left, up, corner}, {}, miss);
  return std::array{0, left, up, (left + up) / 2, paeth}[filter];
}

ByteBuffer inflateBlocks(ByteBuffer blocks, std::size_t length) {
  ByteBuffer bytes(length + 1);
  z_stream stream{};
  inflateInit2(&stream, -MAX_WBITS);
  stream.next_in = blocks.data();
  stream.avail_in = blocks.size();
  stream.next_out = bytes.data();
  stream.avail_out = bytes.size();
  CHECK(inflate(&stream, Z_SYNC_FLUSH) == Z_OK);
  CHECK(stream.avail_in == 0);
  bytes.resize(stream.total_out);
  inflateEnd(&stream);
  return bytes;
}

TEST_CASE("every 16-bit sample becomes the nearest byte") {
  for (int sample = 0; sample <= kFull; ++sample) REQUIRE(toByte(sample) == (sample + 128) / 257);
}

TEST_CASE("any float becomes the nearest sample") {
  for (int sample = 0; sample <= kFull; ++sample) {
    for (const float offset : {-0.49F, 0.49F})
      REQUIRE(toSample(static_cast<float>(sample) + offset) == sample);
  }
  for (const float low : {-1.0F, -INFINITY, NAN}) CHECK(toSample(low) == 0);
  for (const float high : {65536.0F, INFINITY}) CHECK(toSample(high) == kFull);
}

TEST_CASE("any window of a smooth resampling matches a naive one") {
  std::mt19937 random(1);
  const auto upTo = [&](int most) { return 1 + static_cast<int>(random() % most); };
  Backwards workers;
  for (int round = 0; round < 60; ++round) {
    CAPTURE(round);
    const SampleLayout layout{{upTo(24), upTo(24)}, 4, 16};
    const Size source = layout.size;
    const Pixels pixels = pixelsOf(Picture(layout, randomBytes(random, layout.bytes())));
    const Size target{upTo(source.width), upTo(source.height)};
    Rect window{upTo(target.width) - 1, upTo(target.height) - 1};
    window.width = upTo(target.width - window.x);
    window.height = upTo(target.height - window.y);
    const bool wraps = round % 2 == 0;

    Collector result;
    Resampler resampler(source, target, window, Resampler::Kind::Smooth, {wraps, wraps}, workers, result);
    const Rect wanted = resampler.sourceRect();
    if (!wraps)
      CHECK((wanted.x >= 0 && wanted.y >= 0 && wanted.right() <= source.width &&
             wanted.bottom() <= source.height));
    Pixels part;
    for (int index = 0; index < wanted.width * wanted.height; ++index) {
      const int y = wrapped(wanted.y + index / wanted.width, source.height);
      part.push_back(pixels[y * source.width + wrapped(wanted.x + index % wanted.width, source.width)]);
    }
    writeInBands(resampler, part, wanted.width, upTo(20));

    REQUIRE(std::ssize(result.pixels) == window.width * window.height);
    for (int index = 0; index < std::ssize(result.pixels); ++index) {
      const auto [red, alpha] = naiveResample(pixels, source, target, window.x + index % window.width,
                                              window.y + index / window.width, wraps);
      CHECK(std::abs(result.pixels[index].alpha - alpha) < 1);
      CHECK(std::abs(result.pixels[index].red - red) * alpha / kFull < 1);
    }
  }
}

TEST_CASE("bleeding continues near colours, flattens far ones, and crosses edges only where they wrap") {
  for (const bool wraps : {false, true}) {
    ByteBuffer samples;
    for (int x = 0; x < 60; ++x) samples.insert(samples.end(), {static_cast<std::uint8_t>(x), 0});
    samples[1] = samples[61] = 255;
    Picture picture({{60, 1}, 2, 8}, samples);
    Backwards workers;
    bleed(picture, {wraps, wraps}, workers);
    const Pixels pixels = pixelsOf(picture);
    for (int x = 0; x < 60; ++x) {
      const bool nearFirst = x <= 8 || (wraps && x >= 52);
      const int elsewhere = std::abs(x - 30) <= 8 ? 30 : 15;
      CHECK(pixels[x].red == 257 * (nearFirst ? 0 : elsewhere));
      CHECK(pixels[x].alpha == (x % 30 == 0 ? kFull : 0));
    }
  }
}

TEST_CASE("packing rounds every 16-bit value to the nearest byte") {
  Pixels pixels(kFull + 1);
  for (int value = 0; value <= kFull; ++value) pixels[value].red = value;
  ByteBuffer bytes(pixels.size());
  packRow(pixels.data(), {{kFull + 1, 1}, 1, 8}, false, bytes.data());
  CHECK(
      std::ranges::equal(bytes, pixels, {}, {}, [](Pixel pixel) { return std::lround(pixel.red / 257.0); }));
}

TEST_CASE("a row gets the filter that a naive search picks") {
  std::mt19937 random(2);
  std::array<int, 5> picked{};
  for (int round = 0; round < 1500; ++round) {
    const int step = 1 + round % 8;
    const int length = step * (1 + random() % (round % 10 == 0 ? 200 : 6));
    ByteBuffer row = randomBytes(random, step + length, round % 3 == 0 ? 255 : 6);
    ByteBuffer above = randomBytes(random, step + length, round % 3 == 0 ? 255 : 6);
    std::fill_n(row.begin(), step, 0);
    std::fill_n(above.begin(), step, 0);
    ByteBuffer best;
    int leastCost = INT32_MAX;
    for (std::uint8_t filter = 0; filter < 5; ++filter) {
      ByteBuffer line{filter};
      int cost = 0;
      for (int at = 0; at < length; ++at) {
        line.push_back(row[step + at] - naivePrediction(filter, row[at], above[step + at], above[at]));
        cost += std::abs(static_cast<std::int8_t>(line.back()));
      }
      if (cost < leastCost) best = line;
      leastCost = std::min(leastCost, cost);
    }
    ByteBuffer line(1 + length);
    filterRow(&row[step], &above[step], length, step, line.data());
    CHECK(line == best);
    ++picked[best[0]];
  }
  CHECK(std::ranges::min(picked) > 20);
}

TEST_CASE("zlib reads what the run coder writes") {
  std::mt19937 random(3);
  std::vector<ByteBuffer> inputs{randomBytes(random, 5000), {}, {}};
  for (int length = 1; length < 600; ++length) {
    inputs.emplace_back(length, 7);
    inputs[1].insert(inputs[1].end(), length, random());
  }
  // Counts that double make the deepest tree.
  for (int symbol = 0; symbol < 17; ++symbol) inputs[2].insert(inputs[2].end(), 1 << symbol, symbol);
  std::ranges::shuffle(inputs[2], random);
  for (const ByteBuffer& input : inputs) CHECK(inflateBlocks(codeRuns(input), input.size()) == input);
}

TEST_CASE("a PNG of any layout reads back, and is the same however it was written") {
  std::mt19937 random(4);
  std::vector<SampleLayout> layouts{{{1200, 900}, 4, 16}};
  for (int kind = 0; kind < 8; ++kind)
    layouts.push_back({{1 + 37 * kind, 300 - 42 * kind}, 1 + kind % 4, kind < 4 ? 8 : 16});
  for (const SampleLayout& layout : layouts) {
    // Noise takes the run coder, and the flat part takes zlib.
    ByteBuffer samples = randomBytes(random, layout.bytes() / 8);
    samples.resize(layout.bytes(), 9);
    const Picture picture(layout, samples);
    const Pixels pixels = pixelsOf(picture);
    const auto encode = [&](Workers&& workers, int band) {
      Encoder encoder(picture, {"png", Framing::whole(layout.size)}, workers);
      encoder.startFrame(wholeOf(layout.size), 0);
      writeInBands(encoder.rows(), pixels, layout.size.width, band);
      return encoder.take();
    };
    const ByteBuffer file = encode(Workers(), layout.size.height);
    CHECK((file == encode(Backwards(), 7)));
    Workers workers;
    CHECK((pixelsOf(Picture(Decoder(*kPng.reading, file, workers).still())) == pixels));
  }
}

TEST_CASE("a file with any byte changed, or cut anywhere, is read or refused") {
  for (const std::string& file : testing::samplePictures()) {
    const ByteView whole = testing::viewOf(file);
    CHECK(testing::uprightSize(whole) == Size{4, 6});
    for (std::size_t at = 0; at < file.size(); ++at) {
      CHECK_NOTHROW(testing::readOrRefuse(ByteBuffer(whole.begin(), whole.begin() + at)));
      for (const int value : {0, 1, 0x80, 0xff}) {
        ByteBuffer changed(whole.begin(), whole.end());
        changed[at] = value;
        CHECK_NOTHROW(testing::readOrRefuse(changed));
      }
    }
  }
}

}  // namespace
}  // namespace kakudai
