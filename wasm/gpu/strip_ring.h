#pragma once

#include <cstdint>

namespace kakudai::gpu {

// Deals out a device's buffer of strips in turn, so that the oldest are overwritten. A ticket counts the
// bytes that were dealt before it.
class StripRing {
 public:
  explicit StripRing(int bytes) : bytes_(bytes) {}

  // So much can be left while as much is still to be taken.
  [[nodiscard]] bool hasRoomFor(std::int64_t bytes) const { return 2 * bytes <= bytes_; }
  // Whether what was left under a ticket outlasts the leaving of so many more bytes.
  [[nodiscard]] bool keeps(std::int64_t ticket, std::int64_t bytes) const {
    return nextTicket(bytes) + bytes - ticket <= bytes_;
  }
  [[nodiscard]] int offsetOf(std::int64_t ticket) const { return static_cast<int>(ticket % bytes_); }

  std::int64_t deal(std::int64_t bytes) {
    constexpr std::int64_t kLargestVector = 16;
    const std::int64_t ticket = nextTicket(bytes);
    dealt_ = (ticket + bytes + kLargestVector - 1) / kLargestVector * kLargestVector;
    return ticket;
  }

 private:
  [[nodiscard]] std::int64_t nextTicket(std::int64_t bytes) const {
    return offsetOf(dealt_) + bytes <= bytes_ ? dealt_ : dealt_ - offsetOf(dealt_) + bytes_;
  }

  int bytes_;
  std::int64_t dealt_ = 0;
};

}  // namespace kakudai::gpu
