#include "kernels/pointwise.h"

#include <algorithm>
#include <bit>

namespace kakudai {
namespace {

using Int4 = int __attribute__((vector_size(16)));

// Within 3e-7 of e^x, relatively: 2^n goes into the exponent's bits and the rest is Taylor's series.
Float4 exponential(Float4 x) {
  // Adding 1.5 * 2^23 rounds to an integer, which is left in the low bits.
  constexpr float kRounder = 12582912;
  constexpr float kLog2OfE = 1.44269504F;
  constexpr float kLogOf2High = 0.693359375F;  // few bits, so that its product with n is exact
  constexpr float kLogOf2Low = -2.12194440e-4F;
  x = minimum(maximum(x, splat(-30)), splat(30));
  const Float4 rounded = x * kLog2OfE + kRounder;
  const Float4 n = rounded - kRounder;
  const Float4 rest = x - n * kLogOf2High - n * kLogOf2Low;
  Float4 series = splat(1.0F / 720);
  for (const float term : {1.0F / 120, 1.0F / 24, 1.0F / 6, 0.5F, 1.0F, 1.0F}) {
    series = multiplyAdd(series, rest, splat(term));
  }
  const Int4 power = ((std::bit_cast<Int4>(rounded) + 127) & 0xFF) << 23;
  return series * std::bit_cast<Float4>(power);
}

Float4 sigmoid(Float4 x) { return 1 / (1 + exponential(-x)); }

template <typename Function>
void mapRow(const FeatureMap& input, const FeatureMap& output, RowIndex row, const Function& function) {
  const float* from = input.at(row.image, row.y, 0);
  float* to = output.at(row.image, row.y, 0);
  const int channels = output.pixelStride();
  for (int x = output.width; x > 0; --x, from += channels, to += channels) {
    for (int channel = 0; channel < channels; channel += kLanes) {
      store(to + channel, function(load(from + channel), channel));
    }
  }
}

class Broadcast {
 public:
  Broadcast(const FeatureMap& map, RowIndex row)
      : data_(map.at(row.image, map.height == 1 ? 0 : row.y, 0)),
        step_(map.width == 1 ? 0 : map.pixelStride()),
        oneChannel_(map.channels == 1) {}

  Float4 operator()(int x, int channel) const {
    return oneChannel_ ? splat(data_[x * step_]) : load(data_ + x * step_ + channel);
  }

 private:
  const float* data_;
  std::ptrdiff_t step_;
  bool oneChannel_;
};

template <typename Function>
void combine(const Broadcast& a, const Broadcast& b, const FeatureMap& output, RowIndex row,
             const Function& function) {
  const int channels = output.pixelStride();
  float* to = output.at(row.image, row.y, 0);
  for (int x = 0; x < output.width; ++x, to += channels) {
    for (int channel = 0; channel < channels; channel += kLanes) {
      store(to + channel, function(a(x, channel), b(x, channel)));
    }
    // Dividing the padding makes NaNs, which a weight of zero would not cancel.
    for (int channel = output.channels; channel < channels; ++channel) to[channel] = 0;
  }
}

}  // namespace

void combineRow(Arithmetic arithmetic, const FeatureMap& a, const FeatureMap& b, const FeatureMap& output,
                RowIndex row) {
  const auto apply = [&](const auto& function) { combine({a, row}, {b, row}, output, row, function); };
  switch (arithmetic) {
    case Arithmetic::Add:
      return apply([](Float4 left, Float4 right) { return left + right; });
    case Arithmetic::Subtract:
      return apply([](Float4 left, Float4 right) { return left - right; });
    case Arithmetic::Multiply:
      return apply([](Float4 left, Float4 right) { return left * right; });
    case Arithmetic::Divide:
      return apply([](Float4 left, Float4 right) { return left / right; });
  }
}

void leakyRow(const FeatureMap& input, const float* slopesLessOne, const FeatureMap& output, RowIndex row) {
  mapRow(input, output, row, [slopesLessOne](Float4 x, int channel) {
    return multiplyAdd(minimum(x, Float4{}), load(slopesLessOne + channel), x);
  });
}

void sigmoidRow(const FeatureMap& input, const FeatureMap& output, RowIndex row) {
  mapRow(input, output, row, [](Float4 x, int) { return sigmoid(x); });
}

void swishRow(const FeatureMap& input, const FeatureMap& output, RowIndex row) {
  mapRow(input, output, row, [](Float4 x, int) { return x * sigmoid(x); });
}

void tanhRow(const FeatureMap& input, const FeatureMap& output, RowIndex row) {
  mapRow(input, output, row, [](Float4 x, int) { return 2 * sigmoid(x + x) - 1; });
}

void clipRow(const FeatureMap& input, float low, float high, const FeatureMap& output, RowIndex row) {
  mapRow(input, output, row, [=](Float4 x, int) { return minimum(maximum(x, splat(low)), splat(high)); });
}

void sumRow(const FeatureMap& input, RowIndex row, float* sums) {
  const int channels = input.pixelStride();
  const float* from = input.at(row.image, row.y, 0);
  std::fill_n(sums, channels, 0.0F);
  for (int x = input.width; x > 0; --x, from += channels) {
    for (int channel = 0; channel < channels; channel += kLanes) {
      store(sums + channel, load(sums + channel) + load(from + channel));
    }
  }
}

}  // namespace kakudai
