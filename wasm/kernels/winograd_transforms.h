#pragma once

#include <array>

#include "kernels/simd.h"

// Winograd's F(6, 3) in one dimension, with the points 0, ±1, ±2, ±1/2 and infinity.
namespace kakudai {

constexpr int kWindow = 8;
using Line = std::array<Float4, kWindow>;

// The rows for ±1/2 carry factors that leave the other two transforms with four constants each.
inline Line transformFilter(Float4 first, Float4 second, Float4 third) {
  const Float4 even1 = (first + third) * (-2.0F / 9);
  const Float4 odd1 = second * (-2.0F / 9);
  const Float4 even2 = (first + third * 4) * (1.0F / 90);
  const Float4 odd2 = second * (1.0F / 45);
  const Float4 evenHalf = (first * 4 + third) * (1.0F / 90);
  const Float4 oddHalf = second * (1.0F / 45);
  return {first,        even1 + odd1,       even1 - odd1,       even2 + odd2,
          even2 - odd2, evenHalf + oddHalf, evenHalf - oddHalf, third};
}

// Reads eight values with get(i) and gives eight to put(i, value). Both transforms read a place before they
// write it.
class InputTransform {
 public:
  template <typename Get, typename Put>
  [[gnu::always_inline]] void operator()(const Get& get, const Put& put) const {
    const Float4 d1 = get(1);
    const Float4 d2 = get(2);
    const Float4 d3 = get(3);
    const Float4 d4 = get(4);
    const Float4 d5 = get(5);
    const Float4 d6 = get(6);
    put(0, multiplyAdd(d4 - d2, k5_25, get(0) - d6));
    put(7, multiplyAdd(d3 - d5, k5_25, get(7) - d1));

    const Float4 even1 = multiplySubtract(d4, k4_25, d2 + d6);
    const Float4 odd1 = multiplySubtract(d3, k4_25, d1 + d5);
    put(1, even1 + odd1);
    put(2, even1 - odd1);

    const Float4 even2 = multiplySubtract(d4, k1_25, multiplyAdd(d2, k0_25, d6));
    const Float4 odd2 = multiplySubtract(d3, k1_25, multiplyAdd(d1, k0_25, d5));
    put(3, even2 + (odd2 + odd2));
    put(4, even2 - (odd2 + odd2));

    const Float4 evenHalf = multiplySubtract(d4, k1_25, multiplyAdd(d6, k0_25, d2));
    const Float4 oddHalf = multiplySubtract(d3, k1_25, multiplyAdd(d5, k0_25, d1));
    put(5, (evenHalf + evenHalf) + oddHalf);
    put(6, (evenHalf + evenHalf) - oddHalf);
  }

 private:
  Float4 k0_25 = hoisted(0.25F);
  Float4 k1_25 = hoisted(1.25F);
  Float4 k4_25 = hoisted(4.25F);
  Float4 k5_25 = hoisted(5.25F);
};

// Reads eight values with get(i) and gives six to put(i, value).
class OutputTransform {
 public:
  template <typename Get, typename Put>
  [[gnu::always_inline]] void operator()(const Get& get, const Put& put) const {
    const auto [even1, odd1] = butterfly(get(1), get(2));
    const auto [even2, odd2] = butterfly(get(3), get(4));
    const auto [evenHalf, oddHalf] = butterfly(get(5), get(6));
    put(0, multiplyAdd(evenHalf, k32, get(0) + even1 + even2));
    put(1, multiplyAdd(oddHalf, k16, odd1 + (odd2 + odd2)));
    put(2, multiplyAdd(evenHalf, k8, multiplyAdd(even2, k4, even1)));
    put(3, multiplyAdd(oddHalf, k4, multiplyAdd(odd2, k8, odd1)));
    put(4, multiplyAdd(even2, k16, even1 + (evenHalf + evenHalf)));
    put(5, multiplyAdd(odd2, k32, get(7) + odd1 + oddHalf));
  }

 private:
  static std::array<Float4, 2> butterfly(Float4 a, Float4 b) { return {a + b, a - b}; }

  Float4 k4 = hoisted(4);
  Float4 k8 = hoisted(8);
  Float4 k16 = hoisted(16);
  Float4 k32 = hoisted(32);
};

}  // namespace kakudai
