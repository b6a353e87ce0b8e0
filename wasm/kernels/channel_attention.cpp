#include "kernels/channel_attention.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "kernels/vector_math.h"

namespace kakudai {

ChannelProducts::ChannelProducts(int depth, int keysAhead) : depth_(depth), keysAhead_(keysAhead) {
  std::fill_n(products_.begin(), depth * depth, 0.0F);
}

void ChannelProducts::add(PixelRun queries) {
  const auto addTo = [](float& first, Float4 sum) { store(&first, load(&first) + sum); };
  for (int query = 0; query < depth_; query += kLanes) {
    Float4 querySquares{};
    Float4 keySquares{};
    const float* pixel = queries.first + query;
    for (int left = queries.count; left > 0; --left, pixel += queries.step) {
      querySquares = multiplyAdd(load(pixel), load(pixel), querySquares);
      keySquares = multiplyAdd(load(pixel + keysAhead_), load(pixel + keysAhead_), keySquares);
    }
    addTo(querySquares_[query], querySquares);
    addTo(keySquares_[query], keySquares);

    for (int key = 0; key < depth_; key += kLanes) {
      std::array<Float4, kLanes> sums{};
      pixel = queries.first;
      for (int left = queries.count; left > 0; --left, pixel += queries.step) {
        for (int lane = 0; lane < kLanes; ++lane)
          sums[lane] = multiplyAdd(load(pixel + query), splat(pixel[keysAhead_ + key + lane]), sums[lane]);
      }
      for (int lane = 0; lane < kLanes; ++lane) addTo(products_[(key + lane) * depth_ + query], sums[lane]);
    }
  }
}

void ChannelProducts::writeShares(int keys, float temperature, float* shares) const {
  // PyTorch's least norm, which makes the cosines of a channel of zeros 0.
  const auto overNorm = [](float squares) { return 1 / std::max(std::sqrt(squares), 1e-12F); };
  std::array<float, kLargestDepth> queryFactors{};
  std::array<float, kLargestDepth> keyFactors{};
  for (int channel = 0; channel < depth_; ++channel) {
    queryFactors[channel] = overNorm(querySquares_[channel]);
    keyFactors[channel] = overNorm(keySquares_[channel]) * temperature * std::numbers::log2e_v<float>;
  }
  const PowerOfTwo power;
  for (int query = 0; query < depth_; query += kLanes) {
    const auto score = [&](int key) {
      return load(&products_[key * depth_ + query]) * load(&queryFactors[query]) * keyFactors[key];
    };
    Float4 peak = score(0);
    for (int key = 1; key < keys; ++key) peak = maximum(peak, score(key));
    Float4 total{};
    for (int key = 0; key < depth_; ++key) {
      const Float4 weight = key < keys ? power(score(key) - peak) : Float4{};
      store(shares + key * depth_ + query, weight);
      total += weight;
    }
    for (float* share = shares + query; share < shares + depth_ * depth_; share += depth_)
      store(share, load(share) / total);
  }
}

// Four pixels at a time, so that their sums do not wait for each other. The last may be done twice.
void mixChannels(const float* shares, int depth, PixelRun values, float* to, std::ptrdiff_t toStep) {
  for (int first = 0; first < values.count; first += kLanes) {
    std::array<int, kLanes> pixels{};
    for (int lane = 0; lane < kLanes; ++lane) pixels[lane] = std::min(first + lane, values.count - 1);
    for (int query = 0; query < depth; query += kLanes) {
      std::array<Float4, kLanes> sums{};
      for (int key = 0; key < depth; ++key) {
        const Float4 share = load(shares + key * depth + query);
        for (int lane = 0; lane < kLanes; ++lane)
          sums[lane] = multiplyAdd(share, splat(values.first[pixels[lane] * values.step + key]), sums[lane]);
      }
      for (int lane = 0; lane < kLanes; ++lane) store(to + pixels[lane] * toStep + query, sums[lane]);
    }
  }
}

}  // namespace kakudai
