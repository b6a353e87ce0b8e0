#pragma once

#include <array>
#include <cstddef>

// Attention across the channels of one head. Its shares are [key][query].
namespace kakudai {

// A head's channels in `count` pixels that lie `step` floats apart.
struct PixelRun {
  const float* first = nullptr;
  int count = 0;
  std::ptrdiff_t step = 0;
};

class ChannelProducts {
 public:
  static constexpr int kLargestDepth = 64;

  // `keysAhead` is how far a pixel's keys lie beyond its queries.
  ChannelProducts(int depth, int keysAhead);

  // A run is summed by itself first, which keeps the rounding small.
  void add(PixelRun queries);
  // Channels from `keys` on get a share of 0.
  void writeShares(int keys, float temperature, float* shares) const;

 private:
  int depth_;
  int keysAhead_;
  std::array<float, kLargestDepth> querySquares_{};
  std::array<float, kLargestDepth> keySquares_{};
  std::array<float, std::size_t{kLargestDepth} * kLargestDepth> products_;
};

void mixChannels(const float* shares, int depth, PixelRun values, float* to, std::ptrdiff_t toStep);

}  // namespace kakudai
