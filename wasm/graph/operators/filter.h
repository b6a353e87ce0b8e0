#pragma once

#include <string>
#include <utility>

#include "graph/operators/operator.h"

namespace kakudai {

// What a convolution sees beyond its map. Reflection does not repeat the edge's own pixel. On a map narrower
// than its padding, which ONNX leaves open, it mirrors at the start, then at the end, and then stays at the
// edge.
enum class Padding : std::uint8_t { Zeros, Replicate, Reflect };

// The parameters of a convolution and of a transposed one.
struct Filter {
  int inputs = 0;
  int outputs = 0;
  int kernel = 1;
  int stride = 1;
  int pad = 0;
  std::vector<float> weights;  // [outputs][inputs][kernel][kernel]
  std::vector<float> bias;     // [outputs]; zeros where the file has none
  Padding padding = Padding::Zeros;

  Numbers numbers() { return {&weights, &bias}; }

  void check(Shapes /*shapes*/) {
    checkedSize(inputs, 1, bounds::channels, "a layer's number of channels");
    checkedSize(outputs, 1, bounds::channels, "a layer's number of channels");
    checkedSize(kernel, 1, bounds::kernel, "a layer's kernel size");
    checkedSize(pad, 0, kernel - 1, "a layer's padding");
    checkFactor(stride);
    // Back ends find the repeated or mirrored pixels within the window, so the padding must not reach past
    // its middle.
    if (padding != Padding::Zeros && 2 * pad >= kernel)
      throw UnsupportedModel("a layer pads by more than it needs");
    if (bias.empty()) bias.resize(outputs);
    const auto count = std::int64_t{outputs} * inputs * kernel * kernel;
    if (std::cmp_not_equal(weights.size(), count) || std::cmp_not_equal(bias.size(), outputs)) {
      throw BadModel("a layer's weights do not match its size");
    }
  }

  void requireChannels(const Shape& input) const {
    if (inputs == input.channels) return;
    throw BadModel("a layer has weights for " + std::to_string(inputs) + " channels but gets " +
                   std::to_string(input.channels));
  }

  bool operator==(const Filter&) const = default;
};

// Swaps the first two axes of a filter's weights: ONNX stores a transposed convolution's inputs first.
inline std::vector<float> swapChannels(const std::vector<float>& weights, int outer, int inner) {
  const auto area = std::ssize(weights) / outer / inner;
  std::vector<float> swapped(weights.size());
  for (int row = 0; row < outer; ++row) {
    for (int column = 0; column < inner; ++column) {
      std::copy_n(weights.begin() + (row * inner + column) * area, area,
                  swapped.begin() + (column * outer + row) * area);
    }
  }
  return swapped;
}

}  // namespace kakudai
