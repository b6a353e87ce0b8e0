#include <cmath>
#include <numbers>

#include "engine/layers/shared/linear_pair_layer.h"
#include "engine/layers/shared/row_layer.h"
#include "engine/layers/shared/slopes.h"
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

// Stores function(x, channel) for each vector x of the row.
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

// With e = exp(x), tanh(log(1 + e)) is n / (n + 2), where n = e (e + 2).
void mishRow(const FeatureMap& input, const FeatureMap& output, RowIndex row) {
  mapRow(input, output, row, [power = PowerOfTwo()](Float4 x, int) {
    const Float4 e = power(minimum(x * std::numbers::log2e_v<float>, splat(30)));
    const Float4 n = e * (e + 2);
    return x * (n / (n + 2));
  });
}

void rootRow(const FeatureMap& input, const FeatureMap& output, RowIndex row) {
  mapRow(input, output, row, [](Float4 x, int) {
    for (int lane = 0; lane < kLanes; ++lane) x[lane] = x[lane] < 0 ? 0 : std::sqrt(x[lane]);
    return x;
  });
}

void clipRow(const FeatureMap& input, float low, float high, const FeatureMap& output, RowIndex row) {
  mapRow(input, output, row, [=](Float4 x, int) { return minimum(maximum(x, splat(low)), splat(high)); });
}

}  // namespace

std::unique_ptr<Layer> makeLayer(const Activation& activation, const LayerSource& source) {
  // A GELU between two linear layers runs together with them.
  if (source.step.linears) return makeLinearPair(source, {});
  const bool leaky = activation.kind == Activation::Kind::Leaky;
  auto slopes = leaky ? packSlopes(activation, source.channels) : std::vector<float>();
  return byRows(source, [&activation, slopes = std::move(slopes)](const RowCall& call) {
    switch (activation.kind) {
      case Activation::Kind::Leaky:
        return leakyRow(call.input(), slopes.data(), call.output, call.row);
      case Activation::Kind::Sigmoid:
        return sigmoidRow(call.input(), call.output, call.row);
      case Activation::Kind::Swish:
        return swishRow(call.input(), call.output, call.row);
      case Activation::Kind::Tanh:
        return tanhRow(call.input(), call.output, call.row);
      case Activation::Kind::Erf:
        return erfRow(call.input(), call.output, call.row);
      case Activation::Kind::Gelu:
        return geluRow(call.input(), call.output, call.row);
      case Activation::Kind::Mish:
        return mishRow(call.input(), call.output, call.row);
      case Activation::Kind::Root:
        return rootRow(call.input(), call.output, call.row);
      case Activation::Kind::Clip:
        return clipRow(call.input(), activation.low, activation.high, call.output, call.row);
    }
  });
}

}  // namespace kakudai
