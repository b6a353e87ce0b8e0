#pragma once

#include <functional>
#include <list>
#include <utility>

#include "inference.h"

namespace kakudai {

// The inferences that a job has handed out and not yet taken back, oldest first.
class InferenceQueue {
 public:
  using Receiver = std::function<void(Inference& finished)>;

  // An inference to fill in, with the buffers of an earlier one. `work` is in the units of the job's
  // progress.
  Inference& push(double work, Receiver receiver) {
    if (spare_.empty()) spare_.emplace_back();
    inFlight_.splice(inFlight_.end(), spare_, spare_.begin());
    Entry& entry = inFlight_.back();
    Inference& old = entry.inference;
    old.input.clear();
    entry = {{.input = std::move(old.input), .output = std::move(old.output)}, work, std::move(receiver)};
    return entry.inference;
  }

  void acceptOldest() {
    spare_.splice(spare_.begin(), inFlight_, inFlight_.begin());
    spare_.front().receiver(spare_.front().inference);
  }

  [[nodiscard]] bool empty() const { return inFlight_.empty(); }
  [[nodiscard]] double oldestWork() const { return empty() ? 0 : inFlight_.front().work; }

 private:
  struct Entry {
    Inference inference;
    double work = 0;
    Receiver receiver;
  };

  std::list<Entry> inFlight_;
  std::list<Entry> spare_;
};

}  // namespace kakudai
