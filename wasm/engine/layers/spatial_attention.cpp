// A vector's lanes are neighbouring queries of a row. So keys and values are read where they lie, and the
// softmax needs no sum across lanes.
#include <algorithm>
#include <array>
#include <numbers>
#include <utility>

#include "engine/layers/shared/row_layer.h"
#include "kernels/vector_math.h"

namespace kakudai {
namespace {

constexpr int kQueries = 2 * kLanes;
constexpr int kMostKeys = SpatialAttention::kMostKeys;

// A number for each query.
struct ForQueries {
  Float4 low;
  Float4 high;

  void addProduct(const ForQueries& factors, float factor) {
    low = multiplyAdd(factors.low, splat(factor), low);
    high = multiplyAdd(factors.high, splat(factor), high);
  }
};

// The keys of a window, for its first head.
struct Keys {
  int count = 0;
  std::array<const float*, kMostKeys + kLanes> pixels;
  std::array<int, kMostKeys + kLanes> biases;  // the place of the first query's
};

// A query along one axis. Pixels are counted in the input's view.
struct Query {
  // `position` counts from the start of the first group of the step's window, whose first tap is `firstTap`.
  Query(const SpatialAttention& op, SpatialAttention::Axis axis, int position, int firstTap, int viewLength) {
    const Window window = op.window();
    const int inMap = position - window.shift;  // up to a multiple of the longer side
    pixel = firstTap + window.pad + inMap;
    place = modulo(inMap + axis.shift, axis.side);
    firstKey = pixel - place - op.overlap;
    filledEnd = viewLength + modulo(pixel - inMap - viewLength, window.spread);
  }

  [[nodiscard]] bool isFilled(int key) const { return firstKey + key >= 0 && firstKey + key < filledEnd; }

  int pixel;
  int place;  // in its window
  int firstKey;
  int filledEnd;  // of the map with the zeros that fill it up, where the view ends with the map
};

void listKeys(const SpatialAttention& op, const FeatureMap& input, int image, const Query& down,
              const Query& across, Keys& keys) {
  static std::array<float, bounds::channels> zeros;
  keys.count = 0;
  for (int y = 0; y < op.keySide(op.down); ++y) {
    for (int x = 0; x < op.keySide(op.across); ++x) {
      if (op.overlap == 0 && !(down.isFilled(y) && across.isFilled(x))) continue;
      const float* const pixel =
          input.atOrBeyond(image, down.firstKey + y, across.firstKey + x, Beyond::Zeros);
      keys.pixels[keys.count] = pixel != nullptr ? pixel : zeros.data();
      keys.biases[keys.count++] = op.biasIndex(down.place, across.place, y, x);
    }
  }
  // Scores are made for four keys at a time, and those beyond the count are never read.
  for (int key = keys.count; key % kLanes != 0; ++key) {
    keys.pixels[key] = zeros.data();
    keys.biases[key] = 0;
  }
}

// Turns `vectors` from the queries into the results. `first` is the head's first channel among the keys.
void attendWithHead(const SpatialAttention& op, const Keys& keys, const float* bias, int first,
                    ForQueries* vectors) {
  std::array<ForQueries, kMostKeys> scores;
  for (int key = 0; key < keys.count; key += kLanes) {
    const auto biasOf = [&](int index) {
      const float* const own = bias + keys.biases[key + index];
      return ForQueries{load(own), load(own + kLanes)};
    };
    std::array sums{biasOf(0), biasOf(1), biasOf(2), biasOf(3)};
    const std::array from{keys.pixels[key], keys.pixels[key + 1], keys.pixels[key + 2], keys.pixels[key + 3]};
    for (int channel = 0; channel < op.depth; ++channel) {
      for (int index = 0; index < kLanes; ++index)
        sums[index].addProduct(vectors[channel], from[index][first + channel]);
    }
    for (int index = 0; index < kLanes; ++index) scores[key + index] = sums[index];
  }

  ForQueries peak = scores[0];
  for (const auto& [low, high] : std::span(scores).first(keys.count))
    peak = {maximum(peak.low, low), maximum(peak.high, high)};
  const PowerOfTwo power;
  ForQueries total{};
  for (auto& [low, high] : std::span(scores).first(keys.count)) {
    total.low += low = power((low - peak.low) * std::numbers::log2e_v<float>);
    total.high += high = power((high - peak.high) * std::numbers::log2e_v<float>);
  }

  for (int channel = 0; channel < op.depth; channel += kLanes) {
    std::array<ForQueries, kLanes> sums{};
    for (int key = 0; key < keys.count; ++key) {
      const float* const values = keys.pixels[key] + op.heads * op.depth + first + channel;
      for (int index = 0; index < kLanes; ++index) sums[index].addProduct(scores[key], values[index]);
    }
    for (int index = 0; index < kLanes; ++index)
      vectors[channel + index] = {sums[index].low / total.low, sums[index].high / total.high};
  }
}

// `op` has its bias padded, so that the lanes beyond a window's last query have something to read.
void attendAlongRow(const SpatialAttention& op, const RowCall& call) {
  const FeatureMap input = call.input();
  const Taps taps = call.taps();
  const auto [image, row] = call.row;
  const Query down(op, op.down, row + taps.shift.y, taps.first.y, input.height);
  const int channels = call.output.channels;
  Keys keys;
  for (int column = 0, count = 0; column < call.output.width; column += count) {
    const Query across(op, op.across, column + taps.shift.x, taps.first.x, input.width);
    count = std::min({kQueries, op.across.side - across.place, call.output.width - column});
    listKeys(op, input, image, down, across, keys);
    const float* const from = input.at(image, down.pixel, across.pixel);
    float* const to = call.output.at(image, row, column);
    for (int head = 0; head < op.heads; ++head) {
      std::array<ForQueries, SpatialAttention::kLargestDepth> vectors;
      auto* const lanes = reinterpret_cast<float*>(vectors.data());
      const int first = head * op.depth;
      for (int index = 0; index < op.depth * kQueries; ++index)
        lanes[index] = from[std::min(index % kQueries, count - 1) * 3 * channels + first + index / kQueries];
      attendWithHead(op, keys, &op.bias[head * op.biasArea()], channels + first, vectors.data());
      for (int index = 0; index < op.depth * kQueries; ++index) {
        if (index % kQueries < count)
          to[index % kQueries * channels + first + index / kQueries] = lanes[index];
      }
    }
  }
}

}  // namespace

std::unique_ptr<Layer> makeLayer(const SpatialAttention& op, const LayerSource& source) {
  SpatialAttention padded = op;
  padded.bias.resize(op.bias.size() + kQueries);
  return byRows(source, [padded = std::move(padded)](const RowCall& call) { attendAlongRow(padded, call); });
}

}  // namespace kakudai
