#pragma once

#include <array>
#include <optional>

#include "image/picture.h"

namespace kakudai {

// Drawn video shows most pictures two or three times, but compression makes the copies differ a little. This
// keeps one frame, and takes from each new one only the blocks that differ from it by more than such noise.
// An Animation that is shown the held frame computes just those. New frames are compared with what is held,
// and not with each other, so small changes add up until they count, and nothing drifts.
class HeldFrame {
 public:
  // The frame must be opaque. True if it starts a scene, which needs gates of its own. It is then taken
  // whole.
  bool update(const Picture& frame);
  [[nodiscard]] Picture picture() const { return {held_.layout, held_.bytes}; }

 private:
  // The mean brightness, in levels of 255, of each part of a grid over a frame.
  static constexpr int kGridSide = 8;
  using Outline = std::array<float, kGridSide * kGridSide>;

  static Outline outlineOf(const Picture& frame);
  [[nodiscard]] bool startsScene(const Picture& frame, const Outline& outline) const;

  Samples held_;
  Outline sceneOutline_{};
};

}  // namespace kakudai
