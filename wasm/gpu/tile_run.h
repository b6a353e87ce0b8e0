#pragma once

#include <deque>

#include "gpu/lowered_network.h"
#include "gpu/strip_ring.h"
#include "workers.h"

namespace kakudai::gpu {

// The programs for one inference. There is one, unless it needs more memory than the device has: then its
// output is made in pieces, which hand over like tiles. Nothing is handed down.
class TileRun {
 public:
  // The first three must outlast it. The programs of all runs on a ring must be run in the order of their
  // making.
  TileRun(const LoweredNetwork& network, Inference& inference, StripRing& ring, const Allowance& allowance);

  // False for an inference that is too large and computes its own gates, as that cannot run in pieces.
  static bool canRun(const LoweredNetwork& network, const Inference& inference, const Allowance& allowance);

  // The share of the output, from 0 to 1, for which `next` has made programs.
  [[nodiscard]] double progress() const;
  Program next(double dispatchWork);
  // Takes the download of the oldest program that is out. False if a value has overflowed.
  [[nodiscard]] bool accept(std::span<const float> download, Workers& workers);

 private:
  [[nodiscard]] TileShape shapeOf(Rect piece, bool takes, bool leaves) const;
  [[nodiscard]] std::optional<Schedule> scheduleFor(Rect piece) const;
  [[nodiscard]] std::int64_t bytesLeft(const Schedule& schedule) const;
  [[nodiscard]] int halve(int length) const;
  void startBand();
  void paste(std::span<const float> values, Rect piece, Workers& workers);
  void repeatComputed();

  const LoweredNetwork& network_;
  Inference& inference_;
  StripRing& ring_;
  Allowance allowance_;
  // All that is wanted, or for an input of one colour a single period of that.
  Rect computed_;
  Rect rest_;                         // what is left of the current band of rows
  std::optional<std::int64_t> halo_;  // its position in the ring, for the next piece
  std::deque<Rect> out_;
  bool done_ = false;
};

}  // namespace kakudai::gpu
