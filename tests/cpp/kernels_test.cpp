// Each kernel, alone in a graph, against its naive version.
#include "engine_tester.h"

using namespace kakudai;

namespace {

// Around the vector, the block's columns and the chunk.
constexpr int kChannelCounts[] = {1, 3, 4, 7, 9, 16, 17, 33, 70};

void checkAlone(const Operation& operation, const naive::Tensor& input) {
  Sketch sketch(input.shape.channels);
  sketch.then(operation);
  EngineTester(sketch.graph).checkAgainstNaive(input);
}

}  // namespace

TEST_CASE("Winograd is right for every remainder of channels") {
  Dice dice(1);
  for (const int inputs : kChannelCounts) {
    for (const int outputs : kChannelCounts) {
      INFO(inputs, " to ", outputs);
      checkAlone(Convolution{dice.filter(inputs, outputs, 3)}, dice.tensor(1, inputs, 9, 11));
    }
  }
}

TEST_CASE("Winograd is right for every remainder of cells and of pixels in a cell") {
  Dice dice(2);
  for (int side = 3; side <= 15; ++side) {
    for (const int pad : {0, 1, 2}) {
      INFO("side ", side, ", pad ", pad);
      checkAlone(Convolution{dice.filter(5, 6, 3, 1, pad)}, dice.tensor(2, 5, side, 18 - side));
    }
  }
  for (int cells = 1; cells <= 50; ++cells) {
    INFO(cells, " cells");
    checkAlone(Convolution{dice.filter(2, 3, 3)}, dice.tensor(1, 2, 5, cells * 6 + 1));
  }
}

TEST_CASE("the widest layers fill Winograd's scratch memory without leaving it, and wider ones work too") {
  Dice dice(9);
  for (const int channels : {64, 256, kMostWinogradChannels, kMostWinogradChannels + 1}) {
    INFO(channels, " channels");
    // Enough cells for tasks of full length.
    const int width = kCell * (channels == 64 ? 440 : channels == 256 ? 220 : 110);
    checkAlone(Convolution{dice.filter(channels, 1, 3)}, dice.tensor(1, channels, 3, width));
    checkAlone(Convolution{dice.filter(1, channels, 3)}, dice.tensor(1, 1, 3, width));
  }
}

TEST_CASE("convolutions and transposed ones are right for any kernel, stride and pad") {
  Dice dice(3);
  for (int kernel = 1; kernel <= 7; ++kernel) {
    for (int stride = 1; stride <= 4; ++stride) {
      for (int pad = 0; pad < kernel; ++pad) {
        INFO("kernel ", kernel, ", stride ", stride, ", pad ", pad);
        const naive::Tensor input =
            dice.tensor(1, dice.between(1, 9), dice.between(7, 10), dice.between(7, 15));
        const Filter filter = dice.filter(input.shape.channels, dice.between(1, 6), kernel, stride, pad);
        checkAlone(Convolution{filter}, input);
        checkAlone(Deconvolution{filter}, input);
      }
    }
  }
}

TEST_CASE("the direct kernel is right for every remainder of channels") {
  Dice dice(4);
  for (const int inputs : kChannelCounts) {
    for (const int outputs : kChannelCounts) {
      INFO(inputs, " to ", outputs);
      checkAlone(Convolution{dice.filter(inputs, outputs, 2, 2)}, dice.tensor(1, inputs, 5, 15));
      checkAlone(Deconvolution{dice.filter(inputs, outputs, 2, 2)}, dice.tensor(1, inputs, 2, 7));
    }
  }
}

TEST_CASE(
    "activation and a gated, cropped residual are fused into each kind of convolution, in either order") {
  Dice dice(5);
  for (const int channels : {3, 10, 37}) {
    const Operation filters[] = {Convolution{dice.filter(channels, channels, 3)},
                                 Convolution{dice.filter(channels, channels, 5)},
                                 Deconvolution{dice.filter(channels, channels, 3, 1, 2)}};
    for (int variant = 0; variant < 6; ++variant) {
      const int lost = variant % 3 == 1 ? 2 : 1;
      const bool residualFirst = variant < 3;
      const Activation leaky{Activation::Kind::Leaky, dice.numbers(channels)};
      Sketch sketch(channels);
      sketch.add(Binary{Binary::Kind::Multiply}, {0, sketch.add(Constant{dice.numbers(channels)}, {})});
      const ValueId skip = sketch.then(Crop{lost, 0, lost, 2 * lost});
      sketch.add(filters[variant % 3], {0});
      if (!residualFirst) sketch.then(leaky);
      sketch.add(Binary{Binary::Kind::Add}, {skip, sketch.last()});
      if (residualFirst) sketch.then(leaky);
      EngineTester tester(sketch.graph);
      CHECK(tester.packed.network().fused.steps.size() == 3);  // the input, the constant and the convolution
      tester.checkAgainstNaive(dice.tensor(2, channels, 11, 16));
    }
  }
}

TEST_CASE("activations are right, far from zero too") {
  Dice dice(6);
  using Kind = Activation::Kind;
  for (const int channels : {1, 3, 9}) {
    for (const double size : {1, 6, 500}) {
      naive::Tensor input = dice.tensor(2, channels, 3, 7);
      for (double& value : input.values) value *= size;
      checkAlone(Activation{Kind::Leaky, dice.numbers(channels)}, input);
      checkAlone(Activation{Kind::Clip, {}, -0.25F, 0.5F}, input);
      for (const Kind kind : {Kind::Sigmoid, Kind::Swish, Kind::Tanh}) checkAlone(Activation{kind}, input);
    }
  }
}

TEST_CASE("arithmetic broadcasts from either side, and leaves nothing in the padding that spoils a product") {
  Dice dice(7);
  using Kind = Binary::Kind;
  for (const Kind kind : {Kind::Add, Kind::Subtract, Kind::Multiply, Kind::Divide}) {
    for (int variant = 0; variant < 6; ++variant) {
      Sketch sketch(5);
      const ValueId map = sketch.then(Activation{Activation::Kind::Clip, {}, 0.25F, 1});
      const Constant constant{variant % 3 == 0 ? std::vector<float>{0.5F}
                                               : std::vector<float>{1, 2, -3, 4, 0.5F}};
      const ValueId other =
          variant % 3 == 2 ? sketch.then(Activation{Activation::Kind::Tanh}) : sketch.add(constant, {});
      sketch.add(Binary{kind}, variant < 3 ? std::vector{map, other} : std::vector{other, map});
      sketch.then(Convolution{dice.filter(5, 2, 3)});
      EngineTester(sketch.graph).checkAgainstNaive(dice.tensor(2, 5, 4, 9));
    }
  }
}

TEST_CASE("shuffles, resizing, joining and averages are right") {
  Dice dice(8);
  for (const int channels : {1, 3, 5}) {
    for (const int factor : {1, 2, 3, 4}) {
      checkAlone(PixelShuffle{factor}, dice.tensor(2, channels * factor * factor, 3, 5));
      checkAlone(PixelUnshuffle{factor}, dice.tensor(2, channels, 3 * factor, 5 * factor));
      for (const auto kind : {Resize::Kind::Nearest, Resize::Kind::Bilinear, Resize::Kind::Bicubic}) {
        checkAlone(Resize{kind, factor}, dice.tensor(1, channels, 3, 5));
      }
    }
    Sketch sketch(channels);
    sketch.add(Concat{}, {0, sketch.then(Convolution{dice.filter(channels, 6, 1)}), 0});
    const ValueId joined = sketch.last();
    sketch.add(Binary{Binary::Kind::Subtract}, {joined, sketch.then(GlobalAverage{})});
    EngineTester(sketch.graph).checkAgainstNaive(dice.tensor(3, channels, 5, 7));
  }
}
