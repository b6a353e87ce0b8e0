#include "engine/layers/shared/row_layer.h"

namespace kakudai {
namespace {

// Reads an operand. One of 1×1 pixels is repeated over the row, and one of a single channel over the
// channels.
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
void combineRow(const Broadcast& a, const Broadcast& b, const FeatureMap& output, RowIndex row,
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

std::unique_ptr<Layer> makeLayer(const Binary& binary, const LayerSource& source) {
  return byRows(source, [kind = binary.kind](const RowCall& call) {
    const Broadcast a(call.input(0), call.row);
    const Broadcast b(call.input(1), call.row);
    const auto apply = [&](const auto& function) { combineRow(a, b, call.output, call.row, function); };
    switch (kind) {
      case Binary::Kind::Add:
        return apply([](Float4 left, Float4 right) { return left + right; });
      case Binary::Kind::Subtract:
        return apply([](Float4 left, Float4 right) { return left - right; });
      case Binary::Kind::Multiply:
        return apply([](Float4 left, Float4 right) { return left * right; });
      case Binary::Kind::Divide:
        return apply([](Float4 left, Float4 right) { return left / right; });
    }
  });
}

}  // namespace kakudai
