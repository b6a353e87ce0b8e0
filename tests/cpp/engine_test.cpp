#include <atomic>
#include <cstdlib>

#include "engine_tester.h"
#include "random_graphs.h"

using namespace kakudai;

namespace {

std::atomic<int> allocations = 0;

#if defined(__EMSCRIPTEN__) && !defined(__EMSCRIPTEN_PTHREADS__)
constexpr int kMostTestThreads = 1;
#else
constexpr int kMostTestThreads = 3;
#endif

// Noise under two large rectangles of one colour each.
naive::Tensor partlyFlat(Dice& dice, int batch, int height, int width) {
  naive::Tensor tensor = dice.tensor(batch, 3, height, width);
  const int top = dice.between(0, 5);
  const int divide = dice.between(width / 2, width - 4);
  for (int index = 0; index < std::ssize(tensor.values); ++index) {
    const int channel = index / width / height % 3;
    if (index / width % height >= top)
      tensor.values[index] = index % width < divide && channel == 2 ? 0.25 : 0.75;
  }
  return tensor;
}

// Runs a tensor as a grid of tiles that hand over. `cuts` are in delivered pixels, from 0 to the end.
struct Grid {
  std::vector<int> across;
  std::vector<int> down;

  // Gives each tile's output and its place in the whole output to `check`.
  template <typename Check>
  void run(EngineTester& tester, const naive::Tensor& whole, const std::vector<float>& gates,
           const Check& check) const {
    const Geometry& geometry = tester.packed.network().geometry;
    const int margin = geometry.margin * geometry.scale;
    const int columns = static_cast<int>(across.size()) - 1;
    const int rows = static_cast<int>(down.size()) - 1;
    for (int row = 0; row < rows; ++row) {
      for (int column = 0; column < columns; ++column) {
        const Size size{across[column + 1] - across[column], down[row + 1] - down[row]};
        const Rect part{across[column], down[row], size.width + 2 * geometry.context,
                        size.height + 2 * geometry.context};
        const naive::Tensor tile{1,
                                 {3, part.height, part.width, true},
                                 partOf(whole.values, {whole.shape.width, whole.shape.height}, part)};
        Inference inference = tester.inferenceOf(tile, GateMode::Frozen, gates);
        inference.wanted = {margin, margin, size.width * geometry.scale, size.height * geometry.scale};
        inference.allocateOutput(geometry);
        inference.place = {1, column, row, columns, rows, true, true};
        tester.complete(inference);
        check(inference.output, Rect{margin + part.x * geometry.scale, margin + part.y * geometry.scale,
                                     inference.wanted.width, inference.wanted.height});
      }
    }
  }
};

}  // namespace

void* operator new(std::size_t size) {
  ++allocations;
  return std::malloc(size);
}
void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, std::size_t /*size*/) noexcept { std::free(memory); }
void* operator new(std::size_t size, const std::nothrow_t& /*tag*/) noexcept { return operator new(size); }

TEST_CASE("random graphs match the naive operators, on noise and on flat areas") {
  for (int seed = 0; seed < 60; ++seed) {
    INFO("seed ", seed);
    Dice dice(seed);
    Sketch sketch(3);
    int channels = 3;
    for (int blocks = dice.between(1, 5); blocks > 0; --blocks) channels = addBlock(sketch, dice, channels);
    EngineTester tester(sketch.graph);
    tester.checkAgainstNaive(
        dice.tensor(dice.between(1, 2), 3, 2 * dice.between(1, 6), 2 * dice.between(1, 9)));
    INFO("on flat areas");
    if (seed % 2 == 0) tester.checkAgainstNaive(partlyFlat(dice, 1, 32, 44));
  }
}

TEST_CASE("a grid of tiles that hand over gives the pixels of one piece, whatever the arena held") {
  int checked = 0;
  for (int seed = 0; seed < 60; ++seed) {
    INFO("seed ", seed);
    Dice dice(seed);
    const Graph graph = randomUpscaler(dice);
    const Geometry geometry = measure(graph);
    if (geometry.overlap > 0) continue;
    ++checked;
    EngineTester tester(graph, geometry);
    const int repeated = 2 * geometry.context;
    const Size size{32, seed % 3 == 0 ? 20 : 12};
    const naive::Tensor input = seed % 3 == 0
                                    ? partlyFlat(dice, 1, repeated + size.height, repeated + size.width)
                                    : dice.tensor(1, 3, repeated + size.height, repeated + size.width);
    const std::vector<float> gates = dice.numbers(geometry.gateChannels);
    const std::vector<float> whole = tester.run(input, GateMode::Frozen, gates);
    naive::Tensor poison = input;
    std::ranges::fill(poison.values, NAN);
    tester.run(poison);

    const Grid grid{randomCuts(dice, size.width, geometry.multiple),
                    randomCuts(dice, size.height, geometry.multiple)};
    grid.run(tester, input, gates, [&](const std::vector<float>& output, Rect place) {
      const Size all = geometry.outputFor({input.shape.width, input.shape.height});
      CHECK(EngineTester::difference(output, partOf(whole, all, place)) < 1e-3);
      tester.run(poison);
    });
  }
  CHECK(checked > 50);
}

TEST_CASE("a thin network's subtiles give the naive result, and the same bytes on any number of threads") {
  for (const int pad : {0, 1}) {
    INFO("padding ", pad);
    Dice dice(pad);
    Sketch sketch(3);
    sketch.then(Convolution{dice.filter(3, 4, 3, 1, pad)});
    sketch.then(Convolution{dice.filter(4, 12, 3, 1, pad)});
    sketch.then(PixelShuffle{2});
    const Geometry geometry = Network(sketch.graph).geometry;
    const naive::Tensor input = partlyFlat(dice, 1, 93, 119);
    EngineTester alone(sketch.graph, geometry);
    REQUIRE(DepthFirstRunner::suits(geometry, alone.inferenceOf(input)));
    alone.checkAgainstNaive(input);

    EngineTester shared(sketch.graph, geometry, kMostTestThreads);
    Inference abandoned = shared.inferenceOf(dice.tensor(1, 3, 93, 119));
    shared.engine.start(shared.packed, abandoned);
    const std::vector<float> whole = shared.run(input);
    CHECK(whole == alone.run(input));

    Inference inner = shared.inferenceOf(input);
    inner.wanted = {4, 2, 222, 172};
    inner.allocateOutput(geometry);
    shared.complete(inner);
    CHECK(EngineTester::difference(inner.output, partOf(whole, geometry.outputFor({119, 93}), inner.wanted)) <
          1e-3);
  }
}

TEST_CASE("after a handover, tiles of whole cells issue no more multiply-adds than one piece") {
  Dice dice(7);
  Graph graph = smallUnet(dice);
  // The U-net's own last layer is shifted by half a pixel, which takes one more column.
  graph.nodes.back().operation = Deconvolution{dice.filter(8, 3, 2, 2)};
  const Geometry geometry = measure(graph);
  const std::vector<float> gates = dice.numbers(geometry.gateChannels);
  const naive::Tensor input = dice.tensor(1, 3, 24 + 2 * geometry.context, 60 + 2 * geometry.context);
  const auto issued = [&](const Grid& grid) {
    EngineTester tester(graph, geometry);
    grid.run(tester, input, gates, [](const std::vector<float>& /*output*/, Rect /*place*/) {});
    return tester.engine.statistics().multiplyAdds;
  };
  CHECK(issued({{0, 12, 24, 36, 48, 60}, {0, 12, 24}}) == issued({{0, 60}, {0, 24}}));
}

TEST_CASE("sampled gates are those of the pooled batch, and frozen gates are obeyed") {
  Dice dice(1);
  const Graph graph = smallUnet(dice);
  EngineTester tester(graph);
  const naive::Tensor batch = dice.tensor(3, 3, 16, 20);
  const std::vector<float> gates = tester.run(batch, GateMode::Sample);
  CHECK(EngineTester::difference(gates, naive::run(graph, batch)[findGates(graph)[0].value].values) < 1e-5);
  CHECK(tester.run(batch, GateMode::Frozen, gates) == tester.run(batch));
  CHECK(EngineTester::difference(tester.run(batch, GateMode::Frozen, dice.numbers(12)), tester.run(batch)) >
        0.01);
}

TEST_CASE("flat areas are skipped, and come out as if computed") {
  Dice dice(2);
  EngineTester tester(smallUnet(dice));
  const naive::Tensor input = partlyFlat(dice, 2, 120, 160);
  const std::vector<float> skipped = tester.run(input);
  const double issuedSkipping = tester.engine.statistics().multiplyAdds;
  tester.skipsFlatAreas = false;
  CHECK(EngineTester::difference(skipped, tester.run(input)) < 1e-4);
  CHECK(2 * issuedSkipping < tester.engine.statistics().multiplyAdds - issuedSkipping);
}

TEST_CASE("flat windows are skipped too") {
  Dice dice(8);
  EngineTester tester(smallSwin(dice));
  const naive::Tensor input = partlyFlat(dice, 1, 6 + 144, 6 + 192);
  const std::vector<float> skipped = tester.run(input);
  const double issuedSkipping = tester.engine.statistics().multiplyAdds;
  tester.skipsFlatAreas = false;
  CHECK(EngineTester::difference(skipped, tester.run(input)) < 1e-4);
  CHECK(1.5 * issuedSkipping < tester.engine.statistics().multiplyAdds - issuedSkipping);
}

TEST_CASE("a tile allocates nothing once its shape is planned") {
  Dice dice(3);
  const Graph graph = smallUnet(dice);
  EngineTester tester(graph, measure(graph));
  const naive::Tensor tensor = partlyFlat(dice, 1, 60, 80);
  const int atFirst = allocations;
  std::vector inferences{tester.inferenceOf(tensor)};
  for (int tile = 0; tile < 4; ++tile) {
    inferences.push_back(tester.inferenceOf(tensor, GateMode::Frozen, dice.numbers(12)));
    inferences.back().place = {1, tile % 2, tile / 2, 2, 2, true, true};
  }
  for (Inference& inference : inferences) tester.complete(inference);
  const int before = allocations;
  for (Inference& inference : inferences) tester.complete(inference, 1);
  const int after = allocations;
  CHECK(before > atFirst);
  CHECK(after == before);
}

TEST_CASE("an abandoned tile leaves the engine fit for the next, and tensors of the wrong size are refused") {
  Dice dice(4);
  EngineTester tester(smallUnet(dice));
  const naive::Tensor tensor = dice.tensor(1, 3, 30, 30);
  const std::vector<float> expected = tester.run(tensor);
  Inference other = tester.inferenceOf(dice.tensor(1, 3, 30, 30));
  tester.engine.start(tester.packed, other);
  for (int slice = 0; slice < 5; ++slice) CHECK_FALSE(tester.engine.advance(0));
  Inference misshapen = tester.inferenceOf(tensor);
  misshapen.size.height = 32;
  CHECK_THROWS(tester.engine.start(tester.packed, misshapen));
  CHECK(tester.run(tensor) == expected);
}
