#pragma once

#include <vector>

#include "upscale/pass_setup.h"
#include "upscale/source.h"

namespace kakudai {

// One tile: the runs of the network that it needs, and the enlarged pixels that they add up to.
class Tile {
 public:
  Tile(const PassSetup& setup, bool handsOver);

  // The pixels that it reads beyond its delivered part: the network's context, or what bicubic needs.
  [[nodiscard]] int surround() const { return surround_; }

  void cut(const Source& source, Rect delivered);
  [[nodiscard]] bool done() const { return run_ == runs_; }
  [[nodiscard]] double progress(double ofPendingRun) const { return (run_ + ofPendingRun) / runs_; }
  void request(Exchange& exchange);
  void accept(Exchange& exchange);
  // The next tile is not this one's right-hand neighbour.
  void endRow();

  // Part of a row of the result, in output pixels from the tile's corner. Threads may call it at once.
  void composeRow(int y, Span columns, Pixel* out) const;

 private:
  [[nodiscard]] Plane plane() const { return run_ < setup_.tta ? Plane::Colour : Plane::Alpha; }
  [[nodiscard]] Turn turn() const { return Turn(run_ % setup_.tta); }
  [[nodiscard]] Rows networkInput() const;
  [[nodiscard]] const float* outputRow(const std::vector<float>& sums, int channel, int y) const;
  void composeColour(int y, Span columns, Pixel* out) const;
  void composeBrightness(int y, Span columns, Pixel* out) const;
  void composeAlpha(int y, Span columns, Pixel* out) const;

  const PassSetup& setup_;
  int surround_;
  bool handsOver_;
  Patch patch_;
  Size outputSize_;  // margin included
  int run_ = 0;
  int runs_ = 0;
  std::vector<float> colour_;
  std::vector<float> alpha_;
  std::vector<float> colourHandover_;
  std::vector<float> alphaHandover_;
};

}  // namespace kakudai
