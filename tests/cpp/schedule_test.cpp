#include "schedule/schedule.h"

#include <doctest/doctest.h>

#include "sketch.h"

using namespace kakudai;

namespace {

using Kind = Instruction::Kind;

// An operator that leaves its reach unsaid, which was once taken to mean that it has none.
struct Unfinished {
  static Signature signature();
  static Numbers numbers();
  static void check(Shapes inputs);
  static Shape shape(Shapes inputs);
  static bool fits(Shapes inputs);
  static double cost();
  bool operator==(const Unfinished&) const = default;
};

struct Finished : Unfinished {
  static Window window();
};

template <typename Op>
concept Listable = requires { typename AnyOf<Input, Op>; };

static_assert(Listable<Finished> && !Listable<Unfinished>);

int countOf(const Schedule& schedule, Kind kind) {
  return static_cast<int>(std::ranges::count(schedule.instructions, kind, &Instruction::kind));
}

}  // namespace

TEST_CASE("a schedule holds only the steps that its gates' mode needs") {
  Dice dice(1);
  const Network network(smallUnet(dice));
  const auto schedule = [&](GateMode mode) {
    return makeSchedule(network, {mode, 1, {40, 30}, {0, 40}, {0, 60}}, {});
  };
  const Schedule live = schedule(GateMode::Live);
  const Schedule frozen = schedule(GateMode::Frozen);
  const Schedule sample = schedule(GateMode::Sample);
  // The input and six convolutions, with their activations, crop and sum; the gate takes four more.
  CHECK(countOf(live, Kind::Compute) == 11);
  CHECK(countOf(frozen, Kind::Compute) == 7);
  CHECK(countOf(frozen, Kind::LoadGate) == 1);
  CHECK(countOf(sample, Kind::Compute) == 8);
  CHECK(sample.instructions.back().kind == Kind::StoreGate);
  CHECK(frozen.instructions.back().kind == Kind::StoreOutput);
}

TEST_CASE("in any back end's layout, no step writes over a map that is still to be read") {
  Dice dice(2);
  const Network network(smallUnet(dice));
  for (const MapLayout layout : {MapLayout{1, 1}, MapLayout{4, 64}, MapLayout{16, 16}}) {
    const Schedule schedule = makeSchedule(network, {GateMode::Live, 2, {40, 30}, {0, 40}, {0, 60}}, layout);
    std::vector<ValueId> owners(schedule.arena.size, -1);
    const auto memoryOf = [&](ValueId value) {
      const Shape& shape = schedule.shapes[value];
      const int channels =
          (shape.channels + layout.channelMultiple - 1) / layout.channelMultiple * layout.channelMultiple;
      const Rect stored = schedule.regions[value].stored();
      const int size = schedule.batchOf(value) * stored.height * stored.width * channels;
      REQUIRE(schedule.arena.offsets[value] % layout.alignment == 0);
      REQUIRE(schedule.arena.offsets[value] + size <= schedule.arena.size);
      return std::span(owners).subspan(schedule.arena.offsets[value], size);
    };
    for (const Instruction& instruction : schedule.instructions) {
      if (instruction.kind != Kind::Compute) continue;
      const Step& step = network.fused.steps[instruction.step];
      std::ranges::fill(memoryOf(step.result), step.result);
      for (const ValueId value : step.reads())
        CHECK(std::ranges::count(memoryOf(value), value) == std::ssize(memoryOf(value)));
    }
  }
}

TEST_CASE("the arena shares memory between lifetimes that do not meet, and only those") {
  CHECK(layOut({{10, 0, 1}, {8, 1, 2}, {10, 2, 3}, {4, 3, 4}}).size == 18);
  Dice dice(6);
  std::vector<Lifetime> lifetimes(60);
  for (Lifetime& lifetime : lifetimes) {
    const int first = dice.between(0, 40);
    lifetime = {dice.between(1, 100), first, first + dice.between(0, 8)};
  }
  const ArenaLayout layout = layOut(lifetimes);
  for (std::size_t a = 0; a < lifetimes.size(); ++a) {
    CHECK(layout.offsets[a] + lifetimes[a].size <= layout.size);
    for (std::size_t b = 0; b < a; ++b) {
      const bool meetInTime =
          lifetimes[a].first <= lifetimes[b].last && lifetimes[b].first <= lifetimes[a].last;
      const bool meetInMemory = layout.offsets[a] < layout.offsets[b] + lifetimes[b].size &&
                                layout.offsets[b] < layout.offsets[a] + lifetimes[a].size;
      CHECK_FALSE((meetInTime && meetInMemory));
    }
  }
}

TEST_CASE("a dense block is one step for each convolution") {
  Dice dice(3);
  Sketch sketch(3);
  const ValueId first = sketch.then(Convolution{dice.filter(3, 8, 3, 1, 1)});
  sketch.add(Concat{}, {first, sketch.then(Convolution{dice.filter(8, 4, 3, 1, 1)})});
  const ValueId last = sketch.then(Convolution{dice.filter(12, 8, 3, 1, 1)});
  sketch.add(Binary{Binary::Kind::Multiply}, {last, sketch.add(Constant{{0.2F}}, {})});
  sketch.add(Binary{Binary::Kind::Add}, {sketch.last(), first});
  sketch.then(Convolution{dice.filter(8, 12, 3, 1, 1)});
  sketch.then(PixelShuffle{2});
  CHECK(fuse(sketch.graph).steps.size() == 1 + 4);
}
