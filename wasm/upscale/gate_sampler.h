#pragma once

#include <optional>
#include <span>
#include <vector>

#include "upscale/cascade.h"

namespace kakudai {

// Freezes the gates of the last of some passes. Its patches come from running the others, which have theirs.
class GateSampler {
 public:
  GateSampler(const Picture& picture, std::span<PassSetup> setups, Workers& workers);

  [[nodiscard]] bool done() const;
  [[nodiscard]] bool canStep() const {
    return !waiting_ && (!cascade_ || cascade_->done() || cascade_->canStep());
  }
  // Queues an inference, or returns null if it has to wait for one first.
  Inference* step(InferenceQueue& queue);

 private:
  Inference* stepPatch(InferenceQueue& queue);

  const Picture& picture_;
  PassSetup& setup_;
  std::span<const PassSetup> earlier_;
  Workers& workers_;
  std::vector<Rect> rects_;
  std::vector<Patch> patches_;
  bool waiting_ = false;  // for gates
  // For the patch in hand.
  std::optional<PassInput> input_;
  std::optional<Cascade> cascade_;
};

}  // namespace kakudai
