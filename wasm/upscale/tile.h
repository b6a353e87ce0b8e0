#pragma once

#include <vector>

#include "inference.h"
#include "upscale/pass_input.h"
#include "upscale/pass_setup.h"

namespace kakudai {

// One tile: the inferences that it needs, and the sums of their results.
class Tile {
 public:
  explicit Tile(const PassSetup& setup) : setup_(setup) {}

  void cut(const PassInput& pixels, Rect delivered);
  [[nodiscard]] bool infersAlpha() const { return inferences_ > setup_.tta; }
  [[nodiscard]] int inferences() const { return inferences_; }
  [[nodiscard]] bool requestedAll() const { return requested_ == inferences_; }
  [[nodiscard]] bool done() const { return accepted_ == inferences_; }

  // Fills in the next inference, and tells what it is run on. Results must come back in the same order.
  Plane request(Inference& inference);
  void accept(Inference& inference);

  [[nodiscard]] const PassSetup& setup() const { return setup_; }
  // Its source pixels, with the setup's halo.
  [[nodiscard]] const Patch& patch() const { return patch_; }
  // A row of the sum over all turns, from the corner of the delivered part.
  [[nodiscard]] const float* sumRow(Plane plane, int channel, int y) const;

 private:
  [[nodiscard]] Plane planeOf(int index) const { return index < setup_.tta ? Plane::Colour : Plane::Alpha; }
  [[nodiscard]] Rows networkInput() const;

  const PassSetup& setup_;
  Patch patch_;
  Rect input_;   // in the patch
  Rect wanted_;  // in the network's result
  int inferences_ = 0;
  int requested_ = 0;
  int accepted_ = 0;
  std::vector<float> colour_;
  std::vector<float> alpha_;
};

}  // namespace kakudai
