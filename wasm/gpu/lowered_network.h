#pragma once

#include <memory>
#include <optional>

#include "gpu/transfers.h"

namespace kakudai::gpu {

// What a program may take of a device.
struct Allowance {
  Capacity capacity;
  int valueBytes = 4;  // 2 where maps are float16
  // Both have a bit for each of the network's sections.
  int float16Sections = 0;
  int winogradSections = 0;
  // Only runs with the same number take each other's halos. Another's may have another type, or have
  // overflowed.
  int haloOwner = 0;
  // Longer dispatches are cut into bands, so that a driver never finds the device unresponsive.
  double dispatchWork = 0;
};

// Where a program takes strips from and leaves them, in vectors.
struct StripPlaces {
  int taken = 0;
  int left = 0;
};

// Whether the download has a word for each pixel, and not planes of floats.
inline bool packsPixels(const Inference& inference) {
  return inference.endsIn8Bits && inference.channels == 3 && inference.batch == 1;
}

// A network as kernels and numbers. It writes the program for any schedule.
class LoweredNetwork {
 public:
  LoweredNetwork(std::shared_ptr<const Network> network, bool wantsHalfWeights);

  [[nodiscard]] const Network& network() const { return *network_; }
  [[nodiscard]] const std::vector<Kernel>& kernels() const { return library_.kernels; }
  [[nodiscard]] bool hasHalfWeights() const { return library_.keepsHalves; }
  // Only a device needs them from now on.
  std::vector<float> takeNumbers() { return std::move(library_.numbers); }

  // Gives nothing for a tile that needs more memory.
  [[nodiscard]] std::optional<Schedule> scheduleFor(const TileShape& tile, const Allowance& allowance) const;
  [[nodiscard]] std::int64_t vectorsLeft(const Schedule& schedule) const;
  [[nodiscard]] Program record(const Schedule& schedule, const Inference& inference,
                               const Allowance& allowance, StripPlaces strips) const;

 private:
  [[nodiscard]] std::int64_t downloadFloats(const Schedule& schedule) const;
  void compute(Recorder& recorder, int index, const Allowance& allowance, StripPlaces& strips) const;

  std::shared_ptr<const Network> network_;
  Library library_;
  Transfers transfers_;
  std::vector<Layer> layers_;
  int firstHalves_ = 0;
};

}  // namespace kakudai::gpu
