#pragma once

#include "sketch.h"

namespace kakudai {

// Appends one random block that keeps the map's size, and returns the channels that it leaves.
inline int addBlock(Sketch& sketch, Dice& dice, int channels) {
  const ValueId start = sketch.last();
  const int fresh = dice.between(1, 12);
  const int kernel = 2 * dice.between(0, 2) + 1;
  const auto padded = [&](Filter filter) {
    filter.padding = static_cast<Padding>(dice.between(0, 2));
    return filter;
  };
  switch (dice.between(0, 10)) {
    case 0:
      sketch.then(Convolution{padded(dice.filter(channels, fresh, kernel, 1, kernel / 2))});
      return fresh;
    case 1:
      sketch.then(Convolution{dice.filter(channels, fresh, 2, 2)});
      sketch.then(Deconvolution{dice.filter(fresh, channels, 4, 2, 1)});
      sketch.add(Binary{Binary::Kind::Add}, {start, sketch.last()});
      return channels;
    case 2:
      sketch.gate(dice, channels);
      return channels;
    case 3:
      sketch.then(
          Activation{static_cast<Activation::Kind>(dice.between(0, 6)), dice.numbers(channels), -1, 0.5F});
      return channels;
    case 4:
      sketch.add(Concat{}, {start, sketch.then(Convolution{dice.filter(channels, fresh, 3, 1, 1)})});
      return channels + fresh;
    case 5: {
      const ValueId skip = kernel > 3 ? sketch.then(Convolution{dice.filter(channels, fresh, 1)}) : start;
      sketch.add(PixelUnshuffle{2}, {start});
      sketch.then(Convolution{dice.filter(4 * channels, 4 * fresh, 3, 1, 1)});
      sketch.then(PixelShuffle{2});
      if (kernel > 1) sketch.then(Activation{Activation::Kind::Leaky, dice.numbers(fresh)});
      if (kernel > 3) sketch.add(Binary{Binary::Kind::Add}, {sketch.last(), skip});
      return fresh;
    }
    case 6:
      sketch.then(Convolution{dice.filter(channels, fresh, 3, 2, 1)});
      sketch.then(Resize{static_cast<Resize::Kind>(dice.between(0, 2)), 2});
      return fresh;
    case 7:
      sketch.then(DepthwiseConvolution{padded(dice.filter(1, channels, kernel, 1, kernel / 2))});
      return channels;
    case 8: {  // a dense block
      const ValueId first = sketch.then(Convolution{dice.filter(channels, 8, 1)});
      const ValueId second = sketch.then(Convolution{dice.filter(8, 4, 3, 1, 1)});
      sketch.add(Concat{}, {first, second, start});
      const ValueId mixed =
          sketch.then(Convolution{padded(dice.filter(12 + channels, channels, kernel, 1, kernel / 2))});
      sketch.add(Binary{Binary::Kind::Multiply},
                 {mixed, sketch.add(Constant{dice.numbers(fresh % 2 == 0 ? 1 : channels)}, {})});
      sketch.add(Binary{Binary::Kind::Add}, {sketch.last(), start});
      return channels;
    }
    case 9: {
      const auto kind = static_cast<Resize::Kind>(dice.between(1, 2));
      sketch.then(Resize{Resize::Kind::Nearest, 2});
      if (kernel > 1) sketch.then(Resize{kind, 3, 4});
      sketch.then(kernel > 1 ? Operation{Deconvolution{dice.filter(channels, channels, 2, 2)}}
                             : Resize{kind, 1, 2});
      if (kernel > 1) sketch.then(AveragePool{3});
      return channels;
    }
    default:
      sketch.then(Deconvolution{dice.filter(channels, channels, 3)});
      sketch.then(Crop{0, 2, 2, 0});
      sketch.add(Binary{static_cast<Binary::Kind>(dice.between(0, 2))}, {sketch.last(), start});
      return channels;
  }
}

// Padded blocks, and unpadded U-nets between them.
inline Graph randomUpscaler(Dice& dice) {
  Sketch sketch(3);
  int channels = 3;
  for (int blocks = dice.between(1, 4); blocks > 0; --blocks) {
    channels = addBlock(sketch, dice, channels);
    if (dice.between(0, 2) > 0) continue;
    const ValueId skip = sketch.last();
    sketch.then(Convolution{dice.filter(channels, 5, 2, 2)});
    sketch.then(Convolution{dice.filter(5, 5, 3)});
    const ValueId up = sketch.then(Deconvolution{dice.filter(5, channels, 2, 2)});
    sketch.add(Binary{Binary::Kind::Add}, {sketch.add(Crop{2, 2, 2, 2}, {skip}), up});
  }
  // The last is Real-CUGAN's at 3×, whose window has a tap that no weight fills.
  const int last = dice.between(0, 2);
  sketch.then(Deconvolution{last < 2 ? dice.filter(channels, 3, 4, 2, 2 * last + 1)
                                     : dice.filter(channels, 3, 5, 3, 4)});
  return sketch.graph;
}

// Of planes of this size.
template <typename Values>
Values partOf(const Values& values, Size size, Rect part) {
  Values result;
  for (int row = 0; row < std::ssize(values) / size.width; ++row) {
    const auto first = values.begin() + row * size.width + part.x;
    if (row % size.height >= part.y && row % size.height < part.bottom())
      result.insert(result.end(), first, first + part.width);
  }
  return result;
}

inline std::vector<int> randomCuts(Dice& dice, int length, int multiple) {
  std::vector<int> cuts{0};
  while (cuts.back() < length) cuts.push_back(std::min(cuts.back() + multiple * dice.between(1, 10), length));
  return cuts;
}

}  // namespace kakudai
