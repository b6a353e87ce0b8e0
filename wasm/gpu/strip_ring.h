#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "inference.h"

namespace kakudai::gpu {

// The GPU's halo cache: allocates the device's buffer of strips as a ring, so that the oldest halos are
// overwritten. A position counts all bytes allocated before it, and so also tells how old a halo is.
class StripRing {
 public:
  explicit StripRing(int bytes) : bytes_(bytes) {}

  // The ring must hold two halos of this size: the one being written and the one not yet read.
  [[nodiscard]] bool fits(std::int64_t bytes) const { return 2 * bytes <= bytes_; }
  // Whether the halo at a position is still whole after this many more bytes are allocated.
  [[nodiscard]] bool keeps(std::int64_t position, std::int64_t bytes) const {
    return nextPosition(bytes) + bytes - position <= bytes_;
  }
  [[nodiscard]] int offsetOf(std::int64_t position) const { return static_cast<int>(position % bytes_); }

  std::int64_t allocate(std::int64_t bytes) {
    constexpr std::int64_t kLargestVector = 16;
    const std::int64_t position = nextPosition(bytes);
    end_ = (position + bytes + kLargestVector - 1) / kLargestVector * kLargestVector;
    return position;
  }

  // Notes where a tile has left the halo for its right-hand neighbour.
  void remember(const GridPlace& tile, int owner, std::int64_t position) {
    std::erase_if(
        halos_, [&](const Halo& halo) { return halo.leftBy.grid == tile.grid || !keeps(halo.position, 0); });
    halos_.push_back({tile, owner, position});
  }

  // The position of the halo for a tile, if its left-hand neighbour ran on this device.
  [[nodiscard]] std::optional<std::int64_t> find(const GridPlace& tile, int owner) const {
    for (const Halo& halo : halos_) {
      if (halo.owner == owner && halo.leftBy.isLeftOf(tile)) return halo.position;
    }
    return {};
  }

 private:
  struct Halo {
    GridPlace leftBy;
    int owner = 0;
    std::int64_t position = 0;
  };

  // A halo is never split at the buffer's end.
  [[nodiscard]] std::int64_t nextPosition(std::int64_t bytes) const {
    return offsetOf(end_) + bytes <= bytes_ ? end_ : end_ - offsetOf(end_) + bytes_;
  }

  int bytes_;
  std::int64_t end_ = 0;
  std::vector<Halo> halos_;
};

}  // namespace kakudai::gpu
