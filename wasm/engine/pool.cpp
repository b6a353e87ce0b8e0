#include "engine/pool.h"

#include <algorithm>
#include <utility>

namespace kakudai {

Pool::Pool(int threads) {
  try {
    for (int thread = 1; thread < threads; ++thread) helpers_.emplace_back([this, thread] { serve(thread); });
  } catch (...) {
    stop();
    throw;
  }
}

Pool::~Pool() { stop(); }

void Pool::stop() {
  {
    const std::scoped_lock lock(mutex_);
    stopping_ = true;
  }
  opened_.notify_all();
  for (std::thread& helper : helpers_) helper.join();
}

void Pool::forEach(int count, const std::function<void(int)>& task) {
  const Task call = [&](int index, int /*thread*/) { task(index); };
  open(count, call);
  help(Clock::time_point::max());
}

void Pool::open(int count, const Task& task) {
  help(Clock::time_point::max());
  if (count == 0) return;
  if (tracing_) {
    trace_.emplace_back(count);
    callerSince_ = Clock::now();
  }
  {
    const std::scoped_lock lock(mutex_);
    task_ = &task;
    count_ = count;
    next_ = 0;
    open_ = true;
    ++generation_;
  }
  if (count > 1) opened_.notify_all();
}

bool Pool::help(Clock::time_point deadline) {
  if (!open_) return true;
  while (runNext(0, callerSince_)) {
    if (next_ < count_ && Clock::now() >= deadline) return false;
  }
  if (const std::exception_ptr failure = close()) std::rethrow_exception(failure);
  return true;
}

void Pool::abandon() {
  next_ = count_;
  close();
}

double Pool::progress() const { return open_ ? std::min(static_cast<double>(next_) / count_, 1.0) : 1; }

// A thread that wakes after the batch is closed does not join it, so the caller waits only for threads that
// have a task.
std::exception_ptr Pool::close() {
  std::unique_lock lock(mutex_);
  open_ = false;
  drained_.wait(lock, [this] { return busy_ == 0; });
  return std::exchange(failure_, nullptr);
}

bool Pool::runNext(int thread, Clock::time_point& since) {
  const int index = next_.fetch_add(1);
  if (index >= count_) return false;
  try {
    (*task_)(index, thread);
  } catch (...) {
    const std::scoped_lock lock(mutex_);
    if (!failure_) failure_ = std::current_exception();
    next_ = count_;
  }
  if (tracing_) {
    const auto start = std::exchange(since, Clock::now());
    trace_.back()[index] = std::chrono::duration<float, std::milli>(since - start).count();
  }
  return true;
}

void Pool::serve(int thread) {
  std::uint64_t seen = 0;
  std::unique_lock lock(mutex_);
  for (;;) {
    opened_.wait(lock, [&] { return stopping_ || (open_ && generation_ != seen); });
    if (stopping_) return;
    seen = generation_;
    ++busy_;
    lock.unlock();
    for (auto since = Clock::now(); runNext(thread, since);) {
    }
    lock.lock();
    if (--busy_ == 0) drained_.notify_one();
  }
}

void Pool::startTrace() {
  help(Clock::time_point::max());
  trace_.clear();
  tracing_ = true;
}

std::vector<TracedBatch> Pool::takeTrace() {
  help(Clock::time_point::max());
  tracing_ = false;
  return std::exchange(trace_, {});
}

}  // namespace kakudai
