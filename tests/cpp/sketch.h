#pragma once

#include <array>
#include <random>

#include "naive.h"

namespace kakudai {

// Seeded numbers that are the same with every standard library.
class Dice {
 public:
  explicit Dice(unsigned seed) : generator_(seed) {}

  int between(int low, int high) { return low + static_cast<int>(generator_() % (high - low + 1)); }
  float number() { return static_cast<float>(between(-1024, 1024)) / 1024; }

  std::vector<float> numbers(int count, float size = 1) {
    std::vector<float> values(count);
    for (float& value : values) value = number() * size;
    return values;
  }

  // Its outputs are about as large as its inputs.
  Filter filter(int inputs, int outputs, int kernel, int stride = 1, int pad = 0) {
    const int taps = inputs * kernel * kernel;
    return {inputs,
            outputs,
            kernel,
            stride,
            pad,
            numbers(outputs * taps, std::sqrt(3.0F / static_cast<float>(taps))),
            numbers(outputs, 0.5F)};
  }

  // Consecutive variants have each size plain, shifted and overlapping. A bias of 100 overflows a float,
  // unless the softmax takes off its peak.
  SpatialAttention attention(int variant) {
    const auto [height, width] = std::array<std::pair<int, int>, 6>{
        {{3, 3}, {7, 7}, {8, 8}, {12, 12}, {4, 16}, {12, 3}}}[variant / 3 % 6];
    const auto axis = [&](int side) {
      return SpatialAttention::Axis{side, variant % 3 == 1 ? side - side / 2 : 0};
    };
    SpatialAttention op{1 + variant % 2, 4 * between(1, 3), axis(height), axis(width),
                        variant % 3 == 2 ? 2 : 0};
    op.bias = numbers(op.heads * op.biasArea(), 2);
    for (float& bias : op.bias) bias += variant == 4 ? 100 : 0;
    return op;
  }

  naive::Tensor tensor(int batch, int channels, int height, int width) {
    const std::vector<float> values = numbers(batch * channels * height * width);
    return {batch, {channels, height, width, true}, {values.begin(), values.end()}};
  }

 private:
  std::mt19937 generator_;
};

// A graph under construction, unchecked.
struct Sketch {
  Graph graph;

  explicit Sketch(int channels) : graph{{{Input{channels}, {}}}} {}

  ValueId add(Operation operation, std::vector<ValueId> inputs) {
    graph.nodes.push_back({std::move(operation), std::move(inputs)});
    return last();
  }
  ValueId then(Operation operation) { return add(std::move(operation), {last()}); }
  [[nodiscard]] ValueId last() const { return static_cast<ValueId>(graph.nodes.size()) - 1; }

  // One of Swin's blocks, without normalisation.
  ValueId swinBlock(Dice& dice, int heads, int depth, bool shifted, float scale = 0.4F) {
    const int channels = heads * depth;
    const ValueId start = last();
    then(Convolution{dice.filter(channels, 3 * channels, 1)});
    then(WindowAttention{heads, depth, shifted, scale, dice.numbers(heads * 36 * 36)});
    const ValueId middle =
        add(Binary{Binary::Kind::Add}, {start, then(Convolution{dice.filter(channels, channels, 1)})});
    then(Convolution{dice.filter(channels, 2 * channels, 1)});
    then(Activation{Activation::Kind::Gelu});
    return add(Binary{Binary::Kind::Add},
               {middle, then(Convolution{dice.filter(2 * channels, channels, 1)})});
  }

  // DySample, with offsets of about so many pixels.
  ValueId offsetSample(Dice& dice, int channels, OffsetSample op, float size) {
    const ValueId map = last();
    Filter offsets = dice.filter(channels, 2 * op.offsetsPerAxis(), 1);
    for (float& weight : offsets.weights) weight *= size;
    return add(op, {map, then(Convolution{offsets})});
  }

  // Attention across channels: over the whole map for even variants, and in windows for odd ones.
  ValueId acrossChannels(Dice& dice, int channels, int variant, int side) {
    const int depth = 4 * (1 + variant % 3);
    const ChannelHeads heads{depth, depth - variant / 2 % 3, side, dice.numbers(1 + variant / 4 % 2, 6)};
    const ValueId map = last();
    const auto parts = [&](int count) {
      return add(Convolution{dice.filter(channels, count * heads.channels(), 1)}, {map});
    };
    if (variant % 2 == 1) return add(WindowChannelAttention{heads}, {parts(3)});
    const ValueId shares = add(ChannelShares{heads}, {parts(2)});
    return add(ChannelMix{depth, side}, {parts(1), shares});
  }

  // A map times a single channel that has been through each operator that reads the whole map.
  ValueId wholeMapGate(Dice& dice, int channels, int variant, int side) {
    const ValueId map = last();
    const ValueId shuffled = then(GridShuffle{side, variant % 2 == 1});
    add(ResizeLike{}, {shuffled, then(MaxPool{2 + variant % 6, 1 + variant % 3})});
    return add(Binary{Binary::Kind::Multiply}, {map, then(Convolution{dice.filter(channels, 1, 1)})});
  }

  // Squeeze and excitation.
  ValueId gate(Dice& dice, int channels) {
    const ValueId map = last();
    then(GlobalAverage{});
    then(Convolution{dice.filter(channels, 3, 1)});
    then(Activation{Activation::Kind::Leaky, {0}});
    then(Convolution{dice.filter(3, channels, 1)});
    return add(Binary{Binary::Kind::Multiply}, {map, then(Activation{Activation::Kind::Sigmoid})});
  }
};

// Two levels of a U-net with a gate, in the manner of cunet: 2×, with a context of 5 and a multiple of 2.
inline Graph smallUnet(Dice& dice) {
  const Activation leaky{Activation::Kind::Leaky, {0.1F}};
  Sketch sketch(3);
  sketch.then(Convolution{dice.filter(3, 8, 3)});
  const ValueId skip = sketch.then(leaky);
  sketch.then(Convolution{dice.filter(8, 8, 2, 2)});
  sketch.then(Convolution{dice.filter(8, 12, 3)});
  sketch.gate(dice, 12);
  sketch.then(Deconvolution{dice.filter(12, 8, 2, 2)});
  const ValueId up = sketch.then(leaky);
  sketch.add(Binary{Binary::Kind::Add}, {sketch.add(Crop{2, 2, 2, 2}, {skip}), up});
  sketch.then(Convolution{dice.filter(8, 8, 3)});
  sketch.then(Deconvolution{dice.filter(8, 3, 4, 2, 3)});
  return sketch.graph;
}

// Two levels in the manner of swin_unet: 2×, with a loss of 3 and a multiple of 24.
inline Graph smallSwin(Dice& dice) {
  Sketch sketch(3);
  const auto stage = [&] {
    sketch.swinBlock(dice, 1, 8, false);
    return sketch.swinBlock(dice, 1, 8, true);
  };
  sketch.then(Convolution{dice.filter(3, 8, 3)});
  sketch.then(Crop{2, 2, 2, 2});
  const ValueId skip = stage();
  sketch.then(Convolution{dice.filter(8, 8, 2, 2)});
  stage();
  sketch.then(Convolution{dice.filter(8, 32, 1)});
  sketch.add(Binary{Binary::Kind::Add}, {skip, sketch.then(PixelShuffle{2})});
  stage();
  sketch.then(Convolution{dice.filter(8, 12, 1)});
  sketch.then(PixelShuffle{2});
  sketch.then(Activation{Activation::Kind::Sigmoid});
  return sketch.graph;
}

}  // namespace kakudai
