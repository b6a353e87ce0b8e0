#include "codecs/writers/png_filter.h"

#include <algorithm>
#include <array>

// Sanitizers prevent the vectorising that is asked for below.
#pragma clang diagnostic ignored "-Wpass-failed"

namespace kakudai {
namespace {

// All arithmetic stays within bytes, so that the compiler handles sixteen at once.
using Byte = std::uint8_t;

enum Filter : Byte { kNone, kSub, kUp, kAverage, kPaeth };

Byte distance(Byte first, Byte second) { return std::max(first, second) - std::min(first, second); }

Byte paeth(Byte left, Byte up, Byte corner) {
  const Byte toLeft = distance(up, corner);
  const Byte toUp = distance(left, corner);
  // Where `up` and `left` lie on the same side of `corner`, the corner's distance is the sum of the other
  // two. It then never wins, so 255 stands in for a sum that could overflow a byte.
  const Byte toCorner = (up < corner) == (left < corner) ? 255 : distance(toLeft, toUp);
  const Byte nearer = toLeft <= toUp ? left : up;
  return std::min(toLeft, toUp) <= toCorner ? nearer : corner;
}

struct Neighbourhood {
  const Byte* row;
  const Byte* above;
  int pixelBytes;

  template <Filter kFilter>
  [[nodiscard]] Byte residual(int at) const {
    const Byte left = row[at - pixelBytes];
    const Byte up = above[at];
    if (kFilter == kSub) return row[at] - left;
    if (kFilter == kUp) return row[at] - up;
    if (kFilter == kAverage) return row[at] - ((left & up) + ((left ^ up) >> 1));
    if (kFilter == kPaeth) return row[at] - paeth(left, up, above[at - pixelBytes]);
    return row[at];
  }
};

template <Filter kFilter>
int cost(Neighbourhood bytes, int length) {
  // The most bytes whose magnitudes, 128 at most, fit a 16-bit sum.
  constexpr int kBlock = 496;
  // A long row is judged by every third block.
  const int step = length < 8 * kBlock ? kBlock : 3 * kBlock;
  int total = 0;
  for (int start = 0; start < length; start += step) {
    const int end = std::min(start + kBlock, length);
    std::uint16_t sum = 0;
#pragma clang loop vectorize_width(16)
    for (int at = start; at < end; ++at) {
      const Byte residual = bytes.residual<kFilter>(at);
      sum += std::min<Byte>(residual, -residual);
    }
    total += sum;
  }
  return total;
}

template <Filter kFilter>
void apply(Neighbourhood bytes, int length, Byte* __restrict out) {
  for (int at = 0; at < length; ++at) out[at] = bytes.residual<kFilter>(at);
}

}  // namespace

void filterRow(const Byte* row, const Byte* above, int length, int pixelBytes, Byte* out) {
  constexpr std::array kCosts{cost<kNone>, cost<kSub>, cost<kUp>, cost<kAverage>, cost<kPaeth>};
  constexpr std::array kFilters{apply<kNone>, apply<kSub>, apply<kUp>, apply<kAverage>, apply<kPaeth>};
  const Neighbourhood bytes{row, above, pixelBytes};
  std::array<int, kCosts.size()> costs{};
  std::ranges::transform(kCosts, costs.begin(), [&](auto measure) { return measure(bytes, length); });
  const Byte best = std::ranges::min_element(costs) - costs.begin();
  out[0] = best;
  kFilters[best](bytes, length, out + 1);
}

}  // namespace kakudai
