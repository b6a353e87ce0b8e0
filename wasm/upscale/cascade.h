#pragma once

#include <deque>
#include <span>

#include "upscale/pass.h"

namespace kakudai {

// Streams a part of the picture through passes, of which there may be none. The latest pass that has
// the rows it needs goes first, so that only a band or two lie between any two of them.
class Cascade {
 public:
  // `output` is a part of what the last pass gives. It may reach beyond a picture that wraps.
  Cascade(const Picture& picture, std::span<const PassSetup> setups, Rect output, Workers& workers,
          RowSink& sink);

  void listen(TileListener listener) { passes_.back().listen(std::move(listener)); }
  // Without passes, rows are only copied, and this bounds a step.
  void limitCopying(int pixelsPerStep) { pixelsPerStep_ = pixelsPerStep; }

  [[nodiscard]] bool done() const;
  // False while it waits for an inference.
  [[nodiscard]] bool canStep() const;
  // Queues an inference, or writes some rows and returns null.
  Inference* step(InferenceQueue& queue);
  // From 0 to 1, with this much work done in the queue.
  [[nodiscard]] double progress(double queuedWork) const;

 private:
  void copySome();

  const Picture& picture_;
  Rect output_;
  RowSink& sink_;
  std::deque<Pass> passes_;
  int pixelsPerStep_ = kPixelsPerStep;
  int copiedRows_ = 0;
};

}  // namespace kakudai
