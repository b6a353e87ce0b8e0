#include "upscale/job.h"

#include <deque>

#include "engine_tester.h"
#include "tile_limits.h"

using namespace kakudai;

namespace {

struct Collector : RowSink {
  Patch patch;

  void write(const Rows& rows) override {
    patch.size = {rows.width, patch.size.height + rows.count};
    for (int y = 0; y < rows.count; ++y)
      patch.pixels.insert(patch.pixels.end(), rows.row(y), rows.row(y) + rows.width);
  }
};

template <typename Sample>
Picture draw(Size size, int channels, const Sample& sample) {
  ByteBuffer samples(static_cast<std::size_t>(size.width) * size.height * channels);
  for (int index = 0; index < size.width * size.height * channels; ++index) {
    samples.data()[index] =
        sample(index / channels % size.width, index / channels / size.width, index % channels);
  }
  return {{size, channels, 8}, std::move(samples)};
}

Picture noise(Dice& dice, Size size, int channels) {
  return draw(size, channels, [&](int, int, int) { return dice.between(0, 255); });
}

JobSpec specFor(const Picture& picture, const Geometry& geometry, int passes) {
  JobSpec spec{std::vector<PassSpec>(passes, {geometry, 0, 0}), picture.size()};
  for (int pass = 0; pass < passes; ++pass) {
    spec.output = {spec.output.width * geometry.scale, spec.output.height * geometry.scale};
  }
  spec.window = {0, 0, spec.output.width, spec.output.height};
  spec.abilities = {
      .gates = true, .wholeBytes = 1 << 30, .handsAcross = true, .handsDown = true, .flatAreas = true};
  return spec;
}

// Also checks that progress only rises, and that the previews cover the window.
template <typename Backend>
Patch runJob(const Picture& picture, const JobSpec& spec, const Backend& backend, std::size_t inFlight = 1) {
  Workers workers;
  Collector result;
  Job job(picture, spec, workers, result);
  job.keepPreviews();
  double progress = 0;
  int previewed = 0;
  std::deque<Inference*> out;
  while (!job.done()) {
    if (out.size() < inFlight && job.canStep()) {
      if (Inference* const inference = job.next()) out.push_back(inference);
    } else {
      REQUIRE_FALSE(out.empty());
      backend(*out.front(), out.size());
      out.pop_front();
      job.accept();
    }
    REQUIRE(job.progress() >= progress);
    progress = job.progress();
    while (const auto preview = job.takePreview()) previewed += preview->rect.width * preview->rect.height;
  }
  CHECK(progress == doctest::Approx(1));
  CHECK(previewed == spec.window.width * spec.window.height);
  REQUIRE(result.patch.size == Size{spec.window.width, spec.window.height});
  return result.patch;
}

auto onEngine(EngineTester& tester) {
  return [&tester](Inference& inference, std::size_t /*out*/) { tester.complete(inference, 100); };
}

// In 8-bit levels.
double difference(const Patch& part, const Patch& whole, int left = 0, int top = 0) {
  int most = 0;
  for (int y = 0; y < part.size.height; ++y) {
    for (int x = 0; x < part.size.width; ++x) {
      const Pixel a = part.row(y)[x];
      const Pixel b = whole.row(top + y)[left + x];
      most = std::max({most, std::abs(a.red - b.red), std::abs(a.green - b.green), std::abs(a.blue - b.blue),
                       std::abs(a.alpha - b.alpha)});
    }
  }
  return most / 257.0;
}

Rect somewhereIn(Dice& dice, Size size) {
  const int x = dice.between(0, size.width - 1);
  const int y = dice.between(0, size.height - 1);
  return {x, y, dice.between(1, size.width - x), dice.between(1, size.height - y)};
}

}  // namespace

TEST_CASE("random sizes, tiles and windows give the pixels of the job in one piece") {
  Dice weights(1);
  const Graph graph = smallUnet(weights);
  EngineTester tester(graph, measure(graph));
  for (int seed = 0; seed < 60; ++seed) {
    INFO("seed ", seed);
    Dice dice(seed);
    const Picture picture = noise(dice, {dice.between(1, 30), dice.between(1, 30)}, dice.between(3, 4));
    Geometry geometry = Network(graph).geometry;
    geometry.filling = static_cast<Filling>(dice.between(0, 2));
    JobSpec spec = specFor(picture, geometry, dice.between(1, 2));
    spec.wraps = {dice.between(0, 2) == 0, dice.between(0, 2) == 0};
    spec.look = {.keepsColours = seed % 3 == 0, .strength = seed % 4 == 0 ? 0.5F : 1};
    spec.tta = seed % 10 == 0 ? 8 : 1;
    const Patch whole = runJob(picture, spec, onEngine(tester));
    spec.tile = dice.between(5, 24);
    spec.window = somewhereIn(dice, spec.output);
    CHECK(difference(runJob(picture, spec, onEngine(tester)), whole, spec.window.x, spec.window.y) < 0.25);
  }
}

TEST_CASE("with attention, any tiles and windows give the one piece, and a grid of tiles does no more work") {
  Dice weights(9);
  const Graph graph = smallSwin(weights);
  const Geometry geometry = Network(graph).geometry;
  CHECK(std::tuple(geometry.crop(), geometry.margin, geometry.multiple, geometry.overlap) ==
        std::tuple(3, 24, 24, 0));
  EngineTester tester(graph, geometry);
  const auto issued = [&] { return tester.engine.statistics().multiplyAdds; };
  for (int seed = 0; seed < 12; ++seed) {
    INFO("seed ", seed);
    Dice dice(seed);
    const int most = seed % 6 == 5 ? 50 : 140;
    const Picture picture =
        noise(dice, {dice.between(1, most), dice.between(1, most)}, seed % 4 == 1 ? 4 : 3);
    JobSpec spec = specFor(picture, geometry, seed % 6 == 5 ? 2 : 1);
    spec.abilities.flatAreas = false;
    spec.wraps = {seed % 6 == 2, seed % 6 == 2 || seed % 6 == 4};
    spec.tta = seed == 11 ? 8 : seed == 3 ? 2 : 1;
    spec.tile = 1000;
    const double atFirst = issued();
    const Patch whole = runJob(picture, spec, onEngine(tester));
    const double inOnePiece = issued() - atFirst;
    spec.tile = spec.tta > 1 ? 48 : dice.between(1, 60);
    CHECK(difference(runJob(picture, spec, onEngine(tester)), whole) < 0.25);
    if (spec.tta == 1) CHECK(issued() - atFirst - inOnePiece < 1.05 * inOnePiece);
    spec.window = somewhereIn(dice, spec.output);
    CHECK(difference(runJob(picture, spec, onEngine(tester)), whole, spec.window.x, spec.window.y) < 0.25);
  }
}

TEST_CASE("two back ends may share a job's tiles in any way, each with its own halos") {
  Dice weights(9);
  for (const Graph& graph : {smallSwin(weights), smallUnet(weights)}) {
    const Geometry geometry = Network(graph).geometry;
    EngineTester first(graph, geometry);
    EngineTester second(graph, geometry);
    const Picture picture = noise(weights, {120, 96}, 3);
    JobSpec spec = specFor(picture, geometry, 1);
    spec.tile = 24;
    const Patch alone = runJob(picture, spec, onEngine(first));
    for (int seed = 0; seed < 4; ++seed) {
      INFO("seed ", seed);
      Dice dice(seed);
      const auto either = [&](Inference& inference, std::size_t /*out*/) {
        (dice.between(0, 1 + seed) == 0 ? second : first).complete(inference, 100);
      };
      CHECK(difference(runJob(picture, spec, either), alone) < 0.25);
    }
  }
}

TEST_CASE("several inferences in flight give the very pixels of one at a time") {
  Dice weights(1);
  const Graph graph = smallUnet(weights);
  EngineTester tester(graph, measure(graph));
  std::size_t most = 0;
  const auto counting = [&](Inference& inference, std::size_t out) {
    most = std::max(most, out);
    tester.complete(inference, 100);
  };
  for (int seed = 0; seed < 24; ++seed) {
    INFO("seed ", seed);
    Dice dice(seed);
    const Picture picture = noise(dice, {dice.between(8, 26), dice.between(8, 26)}, dice.between(3, 4));
    Geometry geometry = Network(graph).geometry;
    if (seed % 4 == 0) geometry.overlap = 4;
    JobSpec spec = specFor(picture, geometry, dice.between(1, 2));
    spec.abilities.handsAcross = seed % 2 == 1;
    spec.tta = seed % 3 == 0 ? 2 : 1;
    spec.tile = dice.between(8, 16);
    spec.window = somewhereIn(dice, spec.output);
    CHECK(difference(runJob(picture, spec, counting, dice.between(2, 5)),
                     runJob(picture, spec, onEngine(tester))) == 0);
  }
  CHECK(most == 5);
}

TEST_CASE("a job asks a back end for no more than it states") {
  Dice dice(6);
  const Graph graph = smallUnet(dice);
  EngineTester tester(graph, measure(graph));
  const Picture picture = noise(dice, {24, 20}, 3);
  JobSpec spec = specFor(picture, Network(graph).geometry, 1);
  const auto asked = [&](Abilities abilities) {
    std::array<bool, 3> seen{};
    spec.abilities = abilities;
    for (const int tile : {0, 12}) {
      spec.tile = tile;
      runJob(picture, spec, [&](Inference& inference, std::size_t /*out*/) {
        seen[0] |= inference.gateMode == GateMode::Live;
        seen[1] |= inference.place.leavesAcross();
        seen[2] |= inference.gateMode != GateMode::Sample && inference.skipsFlatAreas;
        tester.complete(inference, 100);
      });
    }
    return seen;
  };
  CHECK(asked({.wholeBytes = 1 << 30}) == std::array{true, false, false});
  CHECK(asked({.wholeBytes = 1 << 10}) == std::array{false, false, false});
  CHECK(asked({.handsAcross = true}) == std::array{false, true, false});
  CHECK(asked({.flatAreas = true}) == std::array{false, false, true});
}

TEST_CASE("sampled gates, of a later pass too, do not depend on the tiles or the window") {
  Dice dice(2);
  const Graph graph = smallUnet(dice);
  EngineTester tester(graph, measure(graph));
  const Picture picture = draw({1100, 90}, 3, [&](int x, int, int) { return x / 6 + dice.between(0, 60); });
  JobSpec spec = specFor(picture, Network(graph).geometry, 2);
  spec.window = {0, 0, 200, 120};
  const Patch wide = runJob(picture, spec, onEngine(tester));
  spec.tile = 14;
  spec.window = {101, 33, 80, 70};
  CHECK(difference(runJob(picture, spec, onEngine(tester)), wide, 101, 33) < 0.25);
}

TEST_CASE("alpha that only some tiles of a row enlarge is that of the job in one piece") {
  Dice dice(5);
  const Graph graph = smallUnet(dice);
  EngineTester tester(graph, measure(graph));
  const Picture picture = draw({96, 30}, 4, [&](int x, int, int channel) {
    return channel == 3 && x > 20 && x < 70 ? 255 : dice.between(0, 255);
  });
  JobSpec spec = specFor(picture, Network(graph).geometry, 1);
  const Patch whole = runJob(picture, spec, onEngine(tester));
  spec.tile = 12;
  CHECK(difference(runJob(picture, spec, onEngine(tester)), whole) < 0.25);
}

TEST_CASE("with all eight turns, a transposed picture gives the transposed result") {
  Dice dice(3);
  Sketch sketch(3);
  sketch.then(Convolution{dice.filter(3, 12, 3)});
  sketch.then(PixelShuffle{2});
  EngineTester tester(sketch.graph);
  const auto upscale = [&](const Picture& picture) {
    JobSpec spec = specFor(picture, Network(sketch.graph).geometry, 1);
    spec.tta = 8;
    return runJob(picture, spec, onEngine(tester));
  };
  const auto sample = [](int x, int y, int channel) { return (x * x * 37 + y * 91 + channel * 50) % 256; };
  const Patch upright = upscale(draw({7, 4}, 3, sample));
  const Patch turned =
      upscale(draw({4, 7}, 3, [&](int x, int y, int channel) { return sample(y, x, channel); }));
  Patch back = upright;
  for (int index = 0; index < 14 * 8; ++index) back.pixels[index] = turned.row(index % 14)[index / 14];
  CHECK(difference(back, upright) < 0.01);
}

TEST_CASE("blended tiles of a fixed shape meet without a step, and a window shows the same") {
  const Picture picture = draw({70, 50}, 3, [](int, int, int channel) { return channel; });
  const Geometry geometry{.scale = 2, .context = 3, .overlap = 8, .fixed = {30, 26}};
  // Each tile is flat, and brighter the further its corner is from the picture's.
  int tile = 0;
  const auto shades = [&](Inference& inference, std::size_t /*out*/) {
    CHECK(inference.size == Size{30, 26});
    const int distance = tile % 4 + tile / 4;
    std::ranges::fill(inference.output, static_cast<float>(distance) * 0.125F);
    ++tile;
  };
  const Patch result = runJob(picture, specFor(picture, geometry, 1), shades);
  CHECK(tile == 16);
  for (int y = 0; y < 100; ++y) {
    for (int x = 0; x < 140; ++x) {
      const auto ramps = [](int position, int step) {
        double sum = 0;
        for (int start = step; start <= 3 * step; start += step)
          sum += std::clamp((position - start + 0.5) / 16, 0.0, 1.0);
        return sum;
      };
      REQUIRE(std::abs(result.row(y)[x].red - (ramps(x, 32) + ramps(y, 24)) * 0.125 * kFull) < 3);
    }
  }

  Dice dice(4);
  const Picture noisy = noise(dice, {70, 50}, 3);
  const auto corner = [](Inference& inference, std::size_t /*out*/) {
    std::ranges::fill(inference.output, inference.input[0]);
  };
  JobSpec spec = specFor(noisy, geometry, 1);
  const Patch whole = runJob(noisy, spec, corner);
  for (int round = 0; round < 30; ++round) {
    spec.window = somewhereIn(dice, spec.output);
    CHECK(difference(runJob(noisy, spec, corner), whole, spec.window.x, spec.window.y) == 0);
  }
}

TEST_CASE("no network is run on alpha where a tile has only one") {
  const Picture picture =
      draw({64, 16}, 4, [](int x, int, int channel) { return channel < 3 || x < 56 ? channel : 255; });
  JobSpec spec = specFor(picture, {.scale = 2, .context = 2}, 1);
  spec.passes[0].alphaNetwork = 1;
  spec.tile = 16;
  int runs[2] = {};
  const Patch result = runJob(picture, spec, [&](Inference& inference, std::size_t /*out*/) {
    ++runs[inference.network];
    std::ranges::fill(inference.output, 0.5F);
  });
  CHECK(runs[0] == 4);
  CHECK(runs[1] == 1);
  CHECK(result.row(0)[108].alpha == 3 * 257);
  CHECK(result.row(0)[111].alpha == 32768);
  CHECK(result.row(0)[114].alpha == kFull);
}

TEST_CASE("edge tiles are no larger than what is left of the picture") {
  const PassSetup setup{
      .geometry = {.scale = 2, .context = 18, .multiple = 4}, .inputSize = {130, 10}, .tile = 64};
  const TilePlan plan = planTiles(setup, {0, 0, 130, 10});
  CHECK(plan.columns == std::vector<Span>{{0, 64}, {64, 128}, {128, 132}});
  CHECK(plan.rows == std::vector<Span>{{0, 12}});
}

TEST_CASE(
    "automatic tiles cover any picture within the memory limit, and are whole cells wide for a handover") {
  for (int seed = 0; seed < 300; ++seed) {
    INFO("seed ", seed);
    Dice dice(seed);
    const Geometry geometry{.scale = dice.between(1, 4),
                            .context = dice.between(0, 32),
                            .multiple = 1 << dice.between(0, 2),
                            .bytesPerPixel = dice.between(100, 4000)};
    const Size size{dice.between(1, seed % 2 == 0 ? 200 : 8000), dice.between(1, 3000)};
    const PassSetup setup{.geometry = geometry, .inputSize = size, .handsAcross = seed % 3 > 0};
    const TilePlan plan = planTiles(setup, {0, 0, size.width, size.height});
    CHECK(plan.columns.back().end == roundUp(size.width, geometry.multiple));
    CHECK(plan.rows.back().end == roundUp(size.height, geometry.multiple));
    const int width = plan.columns[0].length();
    CHECK((width + 2 * geometry.context) * (plan.rows[0].length() + 2 * geometry.context) <=
          largestTileArea(geometry.bytesPerPixel));
    if (setup.handsAcross && plan.columns.size() > 1)
      CHECK(width % (kTileWidthStep * geometry.multiple) == 0);
  }
}
