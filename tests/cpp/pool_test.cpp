#include "engine/pool.h"

#include <stdexcept>

#include "engine/partition.h"
#include "engine_tester.h"

using namespace kakudai;

namespace {

#if !defined(__EMSCRIPTEN__) || defined(__EMSCRIPTEN_PTHREADS__)
constexpr int kThreadCounts[] = {1, 2, 7};
#else
constexpr int kThreadCounts[] = {1};
#endif

}  // namespace

TEST_CASE("every task runs once, and what it wrote is seen by the next batch") {
  for (const int threads : kThreadCounts) {
    Pool pool(threads);
    std::vector<int> counts(50);
    for (int batch = 0; batch < 500; ++batch)
      pool.forEach(batch % 50 + 1, [&](int index) { ++counts[index]; });
    pool.forEach(0, [&](int index) { ++counts[index]; });
    for (int index = 0; index < 50; ++index) CHECK(counts[index] == 10 * (50 - index));
  }
}

TEST_CASE("all threads work at once, each under a number of its own") {
  for (const int threads : kThreadCounts) {
    Pool pool(threads);
    std::atomic<int> arrived = 0;
    std::vector<int> tasksOfThread(threads);
    const Pool::Task task = [&](int /*index*/, int thread) {
      ++tasksOfThread[thread];
      ++arrived;
      while (arrived < threads) std::this_thread::yield();
    };
    pool.open(threads, task);
    CHECK(pool.help(Clock::time_point::max()));
    CHECK(tasksOfThread == std::vector<int>(threads, 1));
  }
}

TEST_CASE("a batch that is past its deadline is taken up where it stopped") {
  for (const int threads : kThreadCounts) {
    Pool pool(threads);
    std::vector<int> counts(2000);
    pool.startTrace();
    const Pool::Task task = [&](int index, int /*thread*/) { ++counts[index]; };
    pool.open(2000, task);
    int slices = 1;
    for (double reached = 0; !pool.help(Clock::now()); ++slices) {
      REQUIRE(pool.progress() > reached);
      reached = pool.progress();
    }
    if (threads == 1) CHECK(slices == 2000);
    CHECK(counts == std::vector<int>(2000, 1));
    const std::vector<TracedBatch> trace = pool.takeTrace();
    REQUIRE(trace.size() == 1);
    CHECK(trace[0].size() == 2000);
  }
}

TEST_CASE("the other threads finish a batch while the caller is away") {
  for (const int threads : kThreadCounts) {
    if (threads == 1) continue;
    Pool pool(threads);
    std::atomic<int> done = 0;
    const Pool::Task task = [&](int /*index*/, int /*thread*/) { ++done; };
    pool.open(100, task);
    while (done < 100) std::this_thread::yield();
    CHECK(pool.help(Clock::now()));
    CHECK(done == 100);
  }
}

TEST_CASE("an open batch is finished before the next, and an abandoned one leaves no task running") {
  for (const int threads : kThreadCounts) {
    Pool pool(threads);
    int count = 0;
    std::mutex mutex;
    const Pool::Task task = [&](int /*index*/, int /*thread*/) {
      const std::scoped_lock lock(mutex);
      ++count;
    };
    pool.open(500, task);
    pool.forEach(1, [&](int /*index*/) { CHECK(count == 500); });
    constexpr int kEndless = 1 << 30;
    pool.open(kEndless, task);
    CHECK_FALSE(pool.help(Clock::now()));
    pool.abandon();
    const int atTheEnd = count;
    pool.forEach(100, [](int /*index*/) {});
    CHECK(count == atTheEnd);
    CHECK(count < kEndless);
  }
}

TEST_CASE("shares cover every item once, in tasks of at most the grain") {
  for (const int grain : {1, 5, 24}) {
    for (int items = 0; items < 400; ++items) {
      const Partition partition(items, grain);
      int next = 0;
      for (int task = 0; task < partition.tasks(); ++task) {
        const auto [first, count] = partition.of(task);
        REQUIRE((first == next && count > 0 && count <= grain));
        next += count;
      }
      CHECK(next == items);
    }
  }
}

TEST_CASE("what a task throws reaches the caller, and the pool works on") {
  for (const int threads : kThreadCounts) {
    Pool pool(threads);
    const auto fail = [](int index) {
      if (index % 7 == 6) throw std::runtime_error("spoilt");
    };
    CHECK_THROWS_WITH(pool.forEach(100, fail), "spoilt");
    std::atomic<int> sum = 0;
    pool.forEach(100, [&](int index) { sum += index; });
    CHECK(sum == 4950);
  }
}

TEST_CASE("the thread count changes no bit of the engine's output") {
  Dice dice(1);
  const Graph graph = smallUnet(dice);
  naive::Tensor input = dice.tensor(1, 3, 80, 120);
  for (int index = 0; index < std::ssize(input.values); ++index) {
    if (index % 120 < 60) input.values[index] = 1;
  }
  const std::vector<float> gates = dice.numbers(12);
  const auto outputs = [&](int threads) {
    EngineTester tester(graph, measure(graph), threads);
    Inference inference = tester.inferenceOf(input, GateMode::Frozen, gates);
    for (const int column : {0, 1}) {
      inference.place = {.column = column, .columns = 3, .handsAcross = true};
      tester.complete(inference);
    }
    return std::pair(tester.run(input), inference.output);
  };
  const auto expected = outputs(1);
  for (const int threads : kThreadCounts) CHECK(outputs(threads) == expected);
}
