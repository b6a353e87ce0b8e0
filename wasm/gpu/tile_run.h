#pragma once

#include <deque>

#include "gpu/lowered_network.h"
#include "gpu/strip_ring.h"

namespace kakudai::gpu {

// One inference as programs. It is one, unless it needs more room than the device has: then its output is
// made in pieces, which hand over like tiles. Nothing is handed down.
class TileRun {
 public:
  // The first three must outlast it. The programs of all runs on a ring must be run in the order of their
  // making.
  TileRun(const LoweredNetwork& network, Inference& inference, StripRing& ring, const Allowance& allowance);

  // One that finds its own gates cannot be cut.
  static bool canRun(const LoweredNetwork& network, const Inference& inference, const Allowance& allowance);

  // Of the output, from 0 to 1, that has got its program.
  [[nodiscard]] double progress() const;
  Program next(double dispatchWork);
  // Takes the download of the oldest program that is out. Throws if it holds no true result.
  void accept(std::span<const float> download);

 private:
  [[nodiscard]] TileShape shapeOf(Rect piece, bool takes, bool leaves) const;
  [[nodiscard]] std::optional<Schedule> scheduleFor(Rect piece) const;
  [[nodiscard]] std::int64_t bytesLeft(const Schedule& schedule) const;
  [[nodiscard]] int halve(int length) const;
  void startBand();

  const LoweredNetwork& network_;
  Inference& inference_;
  StripRing& ring_;
  Allowance allowance_;
  Rect rest_;  // of the band in hand
  std::optional<std::int64_t> ticket_;
  std::deque<Rect> out_;
  bool done_ = false;
};

}  // namespace kakudai::gpu
