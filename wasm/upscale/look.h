#pragma once

namespace kakudai {

// What a job does to the networks' result, in this order.
struct Look {
  // The source's broad colours, with the result's detail.
  bool keepsColours = false;
  // From 0, which is plain resampling, to 1.
  float strength = 1;
  // Each pixel becomes the closest of the source's pixels around it.
  bool snapsToSource = false;
  bool hasSixteenGreys = false;
  bool hasHardAlpha = false;

  [[nodiscard]] bool mixes() const { return keepsColours || strength < 1; }
  [[nodiscard]] bool quantises() const { return snapsToSource || hasSixteenGreys || hasHardAlpha; }
};

}  // namespace kakudai
