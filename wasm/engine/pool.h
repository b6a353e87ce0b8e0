#pragma once

#include <algorithm>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <exception>
#include <mutex>
#include <thread>
#include <vector>

#include "workers.h"

namespace kakudai {

using Clock = std::chrono::steady_clock;
using Milliseconds = std::chrono::duration<double, std::milli>;

inline Clock::time_point deadlineIn(double milliseconds) {
  constexpr double kAnHour = 3.6e6;
  return Clock::now() +
         std::chrono::duration_cast<Clock::duration>(Milliseconds(std::min(milliseconds, kAnHour)));
}

// The durations of tasks that may run side by side, in milliseconds. Each includes its thread's pause before
// it.
using TracedBatch = std::vector<float>;

// The threads that every network and stage share. They sleep between batches and never spin.
class Pool : public Workers {
 public:
  // The caller is one of the threads.
  explicit Pool(int threads);
  ~Pool() override;

  [[nodiscard]] int threads() const { return static_cast<int>(helpers_.size()) + 1; }

  void forEach(int count, const std::function<void(int)>& task) override;

  using Task = std::function<void(int index, int thread)>;
  // Finishes any open batch, and sets the other threads to work on this one. They go on while the caller is
  // away, so `task` must last until `help` returns true or the batch is abandoned.
  void open(int count, const Task& task);
  // Takes a task, and more until the deadline. True when all are done.
  bool help(Clock::time_point deadline);
  // Drops the tasks that have not started, and waits for the others.
  void abandon();
  // The share of the batch's tasks that have started.
  [[nodiscard]] double progress() const;

  // Records every task until the trace is taken, so that the schedule can be replayed for more cores.
  void startTrace();
  std::vector<TracedBatch> takeTrace();

 private:
  // `since` is when this thread's share of the task began, for the trace.
  bool runNext(int thread, Clock::time_point& since);
  std::exception_ptr close();
  void serve(int thread);
  void stop();

  std::mutex mutex_;
  std::condition_variable opened_;
  std::condition_variable drained_;
  const Task* task_ = nullptr;
  int count_ = 0;
  std::atomic<int> next_ = 0;
  std::uint64_t generation_ = 0;
  bool open_ = false;
  bool stopping_ = false;
  int busy_ = 0;
  std::exception_ptr failure_;
  bool tracing_ = false;
  Clock::time_point callerSince_;
  std::vector<TracedBatch> trace_;
  std::vector<std::thread> helpers_;
};

}  // namespace kakudai
