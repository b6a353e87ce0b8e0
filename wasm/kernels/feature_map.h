#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstdlib>

#include "kernels/simd.h"
#include "rounding.h"

namespace kakudai {

struct Offset {
  int y = 0;
  int x = 0;
};

struct RowIndex {
  int image = 0;
  int y = 0;
};

// What a filter reads outside a map.
enum class Beyond : std::uint8_t { Zeros, Replica, Reflection };

// A view of a batch of maps, channels last. A pixel is padded to whole vectors with finite values.
struct FeatureMap {
  float* data = nullptr;
  int height = 0;
  int width = 0;
  int channels = 0;
  std::ptrdiff_t imageStride = 0;
  std::ptrdiff_t rowStride = 0;

  static FeatureMap dense(float* data, int height, int width, int channels) {
    const std::ptrdiff_t rowStride = static_cast<std::ptrdiff_t>(width) * roundUp(channels, kLanes);
    return {data, height, width, channels, rowStride * height, rowStride};
  }

  [[nodiscard]] int pixelStride() const { return roundUp(channels, kLanes); }

  [[nodiscard]] float* at(int image, int y, int x) const {
    return data + image * imageStride + y * rowStride + static_cast<std::ptrdiff_t>(x) * pixelStride();
  }

  [[nodiscard]] bool contains(int y, int x) const { return y >= 0 && y < height && x >= 0 && x < width; }

  // For a place that may be outside it. Null stands for zeros.
  [[nodiscard]] const float* atOrBeyond(int image, int y, int x, Beyond beyond) const {
    if (contains(y, x)) return at(image, y, x);
    if (beyond == Beyond::Zeros) return nullptr;
    const auto inside = [&](int place, int last) {
      return std::clamp(beyond == Beyond::Reflection ? last - std::abs(last - std::abs(place)) : place, 0,
                        last);
    };
    return at(image, inside(y, height - 1), inside(x, width - 1));
  }

  // Whether it has `length` pixels of a row, from this one on.
  [[nodiscard]] bool containsRun(int y, int x, int length) const {
    return contains(y, x) && x + length <= width;
  }

  [[nodiscard]] FeatureMap part(int top, int left, int partHeight, int partWidth) const {
    return {at(0, top, left), partHeight, partWidth, channels, imageStride, rowStride};
  }
};

}  // namespace kakudai
