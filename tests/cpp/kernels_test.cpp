// Each kernel, alone in a graph, against its naive version.
#include <numeric>

#include "engine_tester.h"
#include "kernels/vector_math.h"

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
      for (const Kind kind :
           {Kind::Sigmoid, Kind::Swish, Kind::Tanh, Kind::Erf, Kind::Gelu, Kind::Mish, Kind::Root})
        checkAlone(Activation{kind}, input);
    }
  }
}

TEST_CASE("samples at offsets are right, beyond the map and beyond their reach too") {
  Dice dice(21);
  for (int variant = 0; variant < 12; ++variant) {
    const int channels = variant % 2 == 0 ? 12 : 3;
    Sketch sketch(channels);
    sketch.offsetSample(dice, channels, {1 + variant % 3, variant % 4 == 0 ? 4 : 3}, variant < 6 ? 1 : 30);
    EngineTester(sketch.graph).checkAgainstNaive(dice.tensor(2, channels, 1 + 2 * variant, 21), 12);
  }
}

TEST_CASE("attention is right for any window, shifted or with overlapping keys") {
  Dice dice(22);
  for (int variant = 0; variant < 36; ++variant) {
    const SpatialAttention op = dice.attention(variant);
    const int side = op.longer().side;
    const int ragged = variant / 18;
    checkAlone(op,
               dice.tensor(1 + variant % 2, 3 * op.heads * op.depth, side + ragged, 2 * side - 2 * ragged));
  }
}

TEST_CASE("large filters are right in pieces of 3×3, with each padding") {
  Dice dice(25);
  for (const int kernel : {5, 6, 9, 17}) {
    for (const Padding padding : {Padding::Zeros, Padding::Replicate, Padding::Reflect}) {
      Filter filter = dice.filter(kernel == 17 ? 16 : 6, 18, kernel);
      filter.pad = (kernel - 1) / 2;
      filter.padding = padding;
      checkAlone(Convolution{filter}, dice.tensor(1, filter.inputs, 11, 20));
    }
  }
}

TEST_CASE("attention across channels is right, in windows and over the whole map") {
  Dice dice(23);
  for (int variant = 0; variant < 12; ++variant) {
    const int side = 1 + variant / 3;
    Sketch sketch(5);
    sketch.acrossChannels(dice, 5, variant, side);
    EngineTester(sketch.graph).checkAgainstNaive(dice.tensor(1 + variant / 2 % 2, 5, 2 * side, 5 * side), 4);
  }
}

TEST_CASE(
    "grid shuffles, pooling and resizing to a map's size are right, on maps smaller than the pool too") {
  Dice dice(24);
  for (int variant = 0; variant < 12; ++variant) {
    const int side = 1 + variant / 3;
    Sketch sketch(6);
    sketch.wholeMapGate(dice, 6, variant, side);
    EngineTester(sketch.graph).checkAgainstNaive(dice.tensor(2, 6, 2 * side, 5 * side));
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
      checkAlone(AveragePool{factor}, dice.tensor(2, channels, 3 * factor, 5 * factor + 1));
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

TEST_CASE("layer normalisation is right for every remainder of channels") {
  Dice dice(10);
  for (const int channels : kChannelCounts) {
    naive::Tensor input = dice.tensor(2, channels, 3, 4);
    for (double& value : input.values) value += 5;
    checkAlone(LayerNorm{dice.numbers(channels), dice.numbers(channels), 1e-3F}, input);
  }
}

TEST_CASE("the vector exp and GELU match the library's") {
  const PowerOfTwo power;
  const Gelu gelu;
  double powerError = 0;
  double geluError = 0;
  for (int step = -60'000; step <= 60'000; ++step) {
    const float x = static_cast<float>(step) / 1000;
    powerError = std::max(powerError, std::abs(power(splat(x))[1] / std::exp2(double{x}) - 1));
    geluError = std::max(geluError, std::abs(gelu(splat(x))[2] - x * std::erfc(-x / std::sqrt(2.0)) / 2));
  }
  CHECK(powerError < 3e-7);
  CHECK(geluError < 1e-6);
  CHECK(power(splat(-1e30F))[0] == power(splat(-60))[0]);
  CHECK(gelu(splat(1e30F))[0] == 1e30F);
  CHECK(std::abs(gelu(splat(-1e30F))[0]) < 1e-9);
}

TEST_CASE("a Swin block is two steps, and right for any heads and shift, with huge scores too") {
  Dice dice(11);
  for (const int depth : {8, 16, 24, 32}) {
    for (int variant = 0; variant < 4; ++variant) {
      INFO("depth ", depth, ", variant ", variant);
      const int heads = 1 + (variant + depth / 8) % 3;
      Sketch sketch(heads * depth);
      sketch.swinBlock(dice, heads, depth, variant % 2 == 1, variant < 2 ? 0.3F : 30);
      EngineTester tester(sketch.graph);
      CHECK(tester.packed.network().fused.steps.size() == 3);
      tester.checkAgainstNaive(dice.tensor(1 + variant / 3, heads * depth, 6, 12));
    }
  }
}

TEST_CASE("an integer product is within its bound for every shape, and for values that try to overflow it") {
  Dice dice(12);
  for (const int depth : {32, 48, 96, 180, 512, kMostIntegerDepth}) {
    for (int rows = 1; rows <= 61; rows += depth < 100 ? 1 : 12) {
      INFO(rows, " rows of ", depth);
      // Noise; all alike, which makes the largest sum; one value alone, the largest factor; huge; tiny; zero.
      const auto vectorOf = [&](int kind) {
        std::vector<float> values =
            dice.numbers(depth, std::array{1.0F, 0.0F, 0.0F, 1e12F, 1e-7F, 0.0F}[kind % 6]);
        if (kind % 6 == 1) std::ranges::fill(values, -3.0F);
        if (kind % 6 == 2) values[5] = 7;
        return values;
      };
      constexpr int kColumns = 3 * kBlockColumns;
      std::vector<std::vector<float>> left;
      std::vector<std::vector<float>> right;
      std::vector<float> pixels(matrixSize(rows, depth), NAN);
      for (int row = 0; row < rows; ++row) {
        left.push_back(vectorOf(row));
        for (int level = 0; level < depth; ++level)
          pixels[rowOffset(row, matrixSize(1, depth)) + columnOffset(level)] = left[row][level];
      }
      std::vector<float> packed(kIntegerMultiplier.packedSize(depth, kColumns));
      std::vector<float> block(weightsSize(depth, kBlockColumns));
      for (int column = 0; column < kColumns; ++column) {
        right.push_back(vectorOf(column));
        for (int level = 0; level < depth; ++level)
          block[level * kBlockColumns + column % kBlockColumns] = right[column][level];
        if (column % kBlockColumns < kBlockColumns - 1) continue;
        kIntegerMultiplier.packBlock(
            block.data(), depth, &packed[kIntegerMultiplier.packedSize(depth, column + 1 - kBlockColumns)]);
      }
      std::vector<float> products(matrixSize(rows, kColumns));
      kIntegerMultiplier.multiply({rows, depth, kColumns}, pixels.data(), packed.data(), products.data());

      const auto dot = [](const std::vector<float>& a, const std::vector<float>& b) {
        return std::inner_product(a.begin(), a.end(), b.begin(), 0.0, std::plus(),
                                  [](double x, double y) { return x * y; });
      };
      // Each value is off by at most half a step, and a step is at most 1/32700 of its vector's norm.
      const double bound = std::sqrt(depth) / 32700;
      int wrong = 0;
      for (int row = 0; row < rows; ++row) {
        for (int column = 0; column < kColumns; ++column) {
          const float product = products[rowOffset(row, matrixSize(1, kColumns)) + columnOffset(column)];
          const double norms = std::sqrt(dot(left[row], left[row]) * dot(right[column], right[column]));
          wrong += static_cast<int>(!(std::abs(product - dot(left[row], right[column])) <= bound * norms));
        }
      }
      CHECK(wrong == 0);
    }
  }
}

// A value keeps 15 bits less those of the root of the depth, and the largest of many errors is two bits more
// than their average.
TEST_CASE("each kind of layer is right with integer products, and does use them") {
  Dice dice(13);
  for (int kind = 0; kind < 5; ++kind) {
    INFO("kind ", kind);
    Sketch sketch(48);
    if (kind == 0) sketch.then(Convolution{dice.filter(48, 36, 4, 1, 1)});
    if (kind == 1) sketch.then(Convolution{dice.filter(48, 33, 2, 2)});
    if (kind == 2) sketch.then(Deconvolution{dice.filter(48, 9, 2, 2)});
    if (kind >= 3) sketch.swinBlock(dice, 3, 16, kind == 4);
    const naive::Tensor input = dice.tensor(1, 48, 12, 18);
    EngineTester tester(sketch.graph, Products::Integer);
    tester.checkAgainstNaive(input, kind == 0 ? 11 : 12);
    CHECK(tester.run(input) != EngineTester(sketch.graph).run(input));
  }
}

TEST_CASE("plain and depthwise convolutions are right with every padding") {
  Dice dice(21);
  for (const Padding padding : {Padding::Zeros, Padding::Replicate, Padding::Reflect}) {
    for (int channels = 1; channels <= 9; ++channels) {
      const int kernel = 1 + 2 * (channels % 4);
      INFO("padding ", static_cast<int>(padding), ", ", channels, " channels");
      const auto filter = [&](int inputs) {
        Filter own = dice.filter(inputs, channels, kernel, 1 + channels / 7, kernel / 2);
        own.padding = padding;
        return own;
      };
      const naive::Tensor input = dice.tensor(2, channels, dice.between(4, 9), dice.between(4, 15));
      checkAlone(Convolution{filter(channels)}, input);
      checkAlone(DepthwiseConvolution{filter(1)}, input);
    }
  }
}

TEST_CASE("resizing by a fraction is right") {
  Dice dice(22);
  for (const Resize::Kind kind : {Resize::Kind::Bilinear, Resize::Kind::Bicubic}) {
    for (const double ratio : {0.25, 0.5, 0.75, 1.5})
      checkAlone(Resize::by(kind, ratio), dice.tensor(1, 5, 9, 14));
  }
}
