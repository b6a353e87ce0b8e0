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
constexpr int kMostKeys = SpatialAttention::kLargestKeySide * SpatialAttention::kLargestKeySide;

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

// `corner` is the first key's pixel, and `place` the first query's in its window.
void listKeys(const SpatialAttention& op, const FeatureMap& input, int image, Offset corner, Offset place,
              Keys& keys) {
  static std::array<float, bounds::channels> zeros;
  keys.count = 0;
  for (int y = 0; y < op.keySide(); ++y) {
    for (int x = 0; x < op.keySide(); ++x) {
      const bool isInside = input.contains(corner.y + y, corner.x + x);
      if (!isInside && op.overlap == 0) continue;
      keys.pixels[keys.count] = isInside ? input.at(image, corner.y + y, corner.x + x) : zeros.data();
      keys.biases[keys.count++] = op.biasIndex(place.y, y) * op.biasSide() + op.biasIndex(place.x, x);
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
  const int y = row + taps.shift.y;
  const int channels = call.output.channels;
  Keys keys;
  for (int column = 0, count = 0; column < call.output.width; column += count) {
    const int x = column + taps.shift.x;
    const Offset place{y % op.side, x % op.side};
    const Offset corner{taps.first.y + y - place.y, taps.first.x + x - place.x};
    count = std::min({kQueries, op.side - place.x, call.output.width - column});
    listKeys(op, input, image, corner, place, keys);
    const float* const from = input.at(image, taps.first.y + op.overlap + y, taps.first.x + op.overlap + x);
    float* const to = call.output.at(image, row, column);
    for (int head = 0; head < op.heads; ++head) {
      std::array<ForQueries, SpatialAttention::kLargestDepth> vectors;
      auto* const lanes = reinterpret_cast<float*>(vectors.data());
      const int first = head * op.depth;
      for (int index = 0; index < op.depth * kQueries; ++index)
        lanes[index] = from[std::min(index % kQueries, count - 1) * 3 * channels + first + index / kQueries];
      attendWithHead(op, keys, &op.bias[head * op.biasSide() * op.biasSide()], channels + first,
                     vectors.data());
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
