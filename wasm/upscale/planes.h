#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "image/pixels.h"

namespace kakudai {

// The part of the pixels that a network is run on.
enum class Plane : std::uint8_t { Colour, Alpha };

// One of the eight ways to lay a tile down. Test-time augmentation averages the first 2, 4 or 8.
class Turn {
 public:
  explicit Turn(int index = 0) : index_(index) {}

  [[nodiscard]] Size sizeOf(Size upright) const {
    return transposes() ? Size{upright.height, upright.width} : upright;
  }

  // Where a part of the upright tile lies in the turned one.
  [[nodiscard]] Rect placeOf(Rect part, Size upright) const;

  // Where a row of the upright tile lies in the turned one.
  struct Track {
    std::ptrdiff_t first = 0;
    std::ptrdiff_t step = 1;
  };
  [[nodiscard]] Track trackOf(Size upright, int y) const;

 private:
  [[nodiscard]] bool transposes() const { return (index_ & 4) != 0; }

  int index_;
};

// BT.601, which brightness-only networks are trained on.
inline float brightness(float red, float green, float blue) {
  return 0.299F * red + 0.587F * green + 0.114F * blue;
}

// Appends one image, [channels][height][width], to a tensor.
void appendTensor(const Rows& pixels, Plane plane, int channels, Turn turn, std::vector<float>& tensor);

// Adds a turned tensor to an upright one, whose planes have this size.
void addUpright(std::span<const float> turned, Turn turn, Size size, std::span<float> sums);

}  // namespace kakudai
