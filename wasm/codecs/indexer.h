#pragma once

#include <array>
#include <cstdint>

#include "image/bytes.h"
#include "image/pixels.h"

namespace kakudai {

// Finds pixels in a palette of RGBA entries. It remembers what it has found, so each thread needs its own.
class Indexer {
 public:
  explicit Indexer(ByteView palette) : palette_(palette) {}

  // The first entry that is closest. Where no entry has a clear pixel's colour, any clear one is as good.
  std::uint8_t indexOf(Pixel pixel);
  // Whether an entry has stood for each pixel so far.
  [[nodiscard]] bool isExact() const { return isExact_; }

 private:
  struct Found {
    Pixel pixel;
    int index = -1;
  };

  ByteView palette_;
  std::array<Found, 1024> found_;
  bool isExact_ = true;
};

}  // namespace kakudai
