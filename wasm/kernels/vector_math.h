#pragma once

#include <array>
#include <bit>

#include "kernels/simd.h"

// Each is an object, made outside a loop, so that its constants stay in registers.
namespace kakudai {

template <std::size_t kTerms>
class Polynomial {
 public:
  // The highest power first.
  explicit Polynomial(const std::array<float, kTerms>& coefficients) {
    for (std::size_t index = 0; index < kTerms; ++index) coefficients_[index] = hoisted(coefficients[index]);
  }

  [[gnu::always_inline]] Float4 operator()(Float4 x) const {
    Float4 sum = coefficients_[0];
    for (std::size_t index = 1; index < kTerms; ++index) sum = multiplyAdd(sum, x, coefficients_[index]);
    return sum;
  }

 private:
  std::array<Float4, kTerms> coefficients_;
};

// Within 3e-7 of 2^x, relatively, up to 127. Below -60 it stays there, so that no product becomes denormal.
class PowerOfTwo {
 public:
  [[gnu::always_inline]] Float4 operator()(Float4 x) const {
    x = maximum(x, lowest_);
    const Float4 rounded = x + rounder_;
    const Float4 mantissa = series_(x - (rounded - rounder_));
    using Bits = unsigned __attribute__((vector_size(16)));
    return std::bit_cast<Float4>(std::bit_cast<Bits>(mantissa) + (std::bit_cast<Bits>(rounded) << 23));
  }

 private:
  Float4 lowest_ = hoisted(-60);
  Float4 rounder_ = hoisted(kRounder);
  // Fitted for the least relative error between -0.5 and 0.5.
  Polynomial<6> series_{{1.327647196e-03F, 9.675541503e-03F, 5.550713275e-02F, 2.402211972e-01F,
                         6.931469671e-01F, 1.000000072e+00F}};
};

// The normal distribution's two tails, by formula 7.1.28 of Abramowitz and Stegun: erfc(x) is a polynomial to
// the power of -16, within 3e-7. Here it is scaled to give twice the reciprocal of erfc(x / sqrt 2).
class NormalTail {
 public:
  // The share of the distribution beyond x, times `factor`. x is from 0 to kFarthest.
  [[gnu::always_inline]] Float4 operator()(Float4 x, Float4 factor) const {
    Float4 power = series_(x);
    for (int squaring = 0; squaring < 4; ++squaring) power *= power;
    return factor / power;
  }

  static constexpr float kFarthest = 8;

 private:
  Polynomial<7> series_{{5.621299664e-06F, 5.105520901e-05F, 3.968613701e-05F, 3.422739239e-03F,
                         2.207699846e-02F, 5.207516304e-02F, 1.044273782e+00F}};
};

class Gelu {
 public:
  [[gnu::always_inline]] Float4 operator()(Float4 x) const {
    const Float4 distance = minimum(maximum(x, zero_ - x), farthest_);
    return maximum(x, zero_) - tail_(distance, distance);
  }

 private:
  NormalTail tail_;
  Float4 zero_ = hoisted(0);
  Float4 farthest_ = hoisted(NormalTail::kFarthest);
};

}  // namespace kakudai
