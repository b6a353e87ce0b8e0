#include "kernels/pointwise.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "kernels/vector_math.h"

namespace kakudai {
namespace {

class Sigmoid {
 public:
  Float4 operator()(Float4 x) const {
    return 1 / (1 + power_(minimum(x * -std::numbers::log2e_v<float>, splat(43))));
  }

 private:
  PowerOfTwo power_;
};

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
  mapRow(input, output, row, [sigmoid = Sigmoid()](Float4 x, int) { return sigmoid(x); });
}

void swishRow(const FeatureMap& input, const FeatureMap& output, RowIndex row) {
  mapRow(input, output, row, [sigmoid = Sigmoid()](Float4 x, int) { return x * sigmoid(x); });
}

void tanhRow(const FeatureMap& input, const FeatureMap& output, RowIndex row) {
  mapRow(input, output, row, [sigmoid = Sigmoid()](Float4 x, int) { return 2 * sigmoid(x + x) - 1; });
}

void erfRow(const FeatureMap& input, const FeatureMap& output, RowIndex row) {
  mapRow(input, output, row, [tail = NormalTail()](Float4 x, int) {
    const Float4 distance =
        minimum(maximum(x, -x) * std::numbers::sqrt2_v<float>, splat(NormalTail::kFarthest));
    const Float4 size = 1 - tail(distance, splat(2));
    return x < 0 ? -size : size;
  });
}

void geluRow(const FeatureMap& input, const FeatureMap& output, RowIndex row) {
  mapRow(input, output, row, [gelu = Gelu()](Float4 x, int) { return gelu(x); });
}

void normaliseRow(const FeatureMap& input, const Normalisation& how, const FeatureMap& output, RowIndex row) {
  const int channels = output.channels;
  const int inVectors = channels / kLanes * kLanes;
  for (int x = 0; x < output.width; ++x) {
    const float* const from = input.at(row.image, row.y, x);
    const auto meanOf = [&](const auto& term) {
      Float4 sums{};
      for (int channel = 0; channel < inVectors; channel += kLanes) sums += term(load(from + channel));
      for (int channel = inVectors; channel < channels; ++channel) sums[0] += term(from[channel]);
      return (sums[0] + sums[1] + sums[2] + sums[3]) / static_cast<float>(channels);
    };
    const float mean = meanOf([](auto value) { return value; });
    const float factor =
        1 / std::sqrt(meanOf([&](auto value) { return (value - mean) * (value - mean); }) + how.epsilon);
    float* const to = output.at(row.image, row.y, x);
    for (int channel = 0; channel < channels; channel += kLanes) {
      store(to + channel, multiplyAdd((load(from + channel) - mean) * factor, load(how.gain + channel),
                                      load(how.bias + channel)));
    }
  }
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
