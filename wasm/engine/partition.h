#pragma once

#include <algorithm>

#include "rounding.h"

namespace kakudai {

// Tasks that only move memory get about 128 KB each: enough that taking a task costs little in comparison,
// and few enough that the threads finish together.
constexpr int kFloatsPerTask = 32768;

// Divides rows or cells into tasks of `grain` each. The last tasks are half as
// long, because threads that find none left wait for them.
class Partition {
 public:
  struct Range {
    int first = 0;
    int count = 0;
  };

  Partition() = default;
  Partition(int items, int grain)
      : items_(items),
        grain_(grain),
        half_(divideUp(grain, 2)),
        longTasks_(std::max(items - kShortTasks * half_, 0) / grain) {}

  [[nodiscard]] int tasks() const { return longTasks_ + divideUp(items_ - longTasks_ * grain_, half_); }

  [[nodiscard]] Range of(int task) const {
    if (task < longTasks_) return {task * grain_, grain_};
    const int first = longTasks_ * grain_ + (task - longTasks_) * half_;
    return {first, std::min(half_, items_ - first)};
  }

 private:
  static constexpr int kShortTasks = 16;

  int items_ = 0;
  int grain_ = 1;
  int half_ = 1;
  int longTasks_ = 0;
};

}  // namespace kakudai
