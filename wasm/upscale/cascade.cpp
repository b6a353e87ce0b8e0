#include "upscale/cascade.h"

#include <algorithm>

namespace kakudai {

Cascade::Cascade(const Picture& picture, std::span<const PassSetup> setups, Rect output, Workers& workers,
                 RowSink& sink)
    : picture_(picture), output_(output), sink_(sink) {
  RowSink* next = &sink;
  for (std::size_t index = setups.size(); index-- > 0;) {
    Pass& pass =
        passes_.emplace_front(setups[index], output, index == 0 ? &picture : nullptr, workers, *next);
    output = pass.inputRect();
    next = &pass.input();
  }
}

bool Cascade::done() const { return passes_.empty() ? copiedRows_ == output_.height : passes_.back().done(); }

bool Cascade::canStep() const {
  return passes_.empty() ? !done() : std::ranges::any_of(passes_, &Pass::canStep);
}

Inference* Cascade::step(InferenceQueue& queue) {
  if (passes_.empty()) {
    copySome();
    return nullptr;
  }
  return std::ranges::find_if(passes_.rbegin(), passes_.rend(), &Pass::canStep)->step(queue);
}

void Cascade::copySome() {
  const int count = std::clamp(pixelsPerStep_ / output_.width, 1, output_.height - copiedRows_);
  Patch patch;
  PassInput(picture_, {Border::Wrap, Border::Wrap})
      .cut({output_.x, output_.y + copiedRows_, output_.width, count}, patch);
  sink_.write(patch.rows());
  copiedRows_ += count;
}

double Cascade::progress(double queuedWork) const {
  if (passes_.empty()) return static_cast<double>(copiedRows_) / output_.height;
  double work = 0;
  double done = queuedWork;
  for (const Pass& pass : passes_) {
    work += pass.work();
    done += pass.workDone();
  }
  return done / work;
}

}  // namespace kakudai
