#pragma once

#include <cstddef>
#include <memory>
#include <new>

#include "kernels/simd.h"

namespace kakudai {

// Floats that start on a cache line and are not cleared, so that unused pages are never touched.
class Buffer {
 public:
  [[nodiscard]] float* data() const { return floats_.get(); }
  [[nodiscard]] std::size_t size() const { return size_; }

  // Growing loses the content: the old block is freed first, so the heap never holds both.
  void reserve(std::size_t size) {
    if (size <= size_) return;
    floats_.reset();
    size_ = 0;
    floats_.reset(new (kAlignment) float[size]);
    size_ = size;
  }

 private:
  static constexpr std::align_val_t kAlignment{kLineFloats * sizeof(float)};

  struct Release {
    void operator()(float* floats) const { ::operator delete[](floats, kAlignment); }
  };

  std::unique_ptr<float, Release> floats_;
  std::size_t size_ = 0;
};

}  // namespace kakudai
