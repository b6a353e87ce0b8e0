#pragma once

#include <algorithm>
#include <concepts>
#include <cstdint>
#include <span>
#include <vector>

#include "graph/bounds.h"
#include "graph/model_error.h"
#include "rounding.h"

// What every operator must say of itself. The concept supplies no defaults, so a new operator cannot be
// treated as pointwise by accident.
namespace kakudai {

struct Shape {
  int channels = 0;
  int height = 1;
  int width = 1;
  // False for constants and for what derives from them and global averages alone: a batch shares those.
  bool spatial = false;

  bool operator==(const Shape&) const = default;
};

using Shapes = std::span<const Shape>;

// The inputs that an operator takes.
struct Signature {
  int fewest = 1;
  int most = 1;
  bool needsMaps = true;  // all its inputs must be spatial
};

// Which input pixels an operator reads, along one axis. A group of `spread` output pixels reads `taps` input
// pixels in a row, and the next group reads `stride` pixels further on. The first group starts `shift` pixels
// before the output, and reads from `pad` pixels before the input.
struct Window {
  int taps = 1;
  int stride = 1;
  int pad = 0;
  int spread = 1;
  int shift = 0;
  // How much wider it makes the border of pixels that depend on padding, in output pixels times the stride.
  int paddedBorder = 0;
  // The pixels of a group cannot be computed apart.
  bool grouped = false;
  // A tile's origin must be a multiple of so many of its input's pixels, beyond what the stride asks.
  int period = 1;

  [[nodiscard]] int firstTap(int output) const {
    return floorTo(output + shift, spread) / spread * stride - pad;
  }
  // Rounds a bound outwards to a whole group, where groups cannot be split.
  [[nodiscard]] int groupStart(int output) const {
    return grouped ? floorTo(output + shift, spread) - shift : output;
  }
  [[nodiscard]] int groupEnd(int output) const {
    return grouped ? ceilTo(output + shift, spread) - shift : output;
  }
};

constexpr Window kPointwise;

// For an operator that makes a square of pixels from the same square.
constexpr Window squaresOf(int side) { return {side, side, 0, side, 0, 0, true, side}; }

// For an operator whose pixels may each read any of its input's. Its result depends on the tile, so such
// tiles are blended.
constexpr Window wholeMap(int period = 1) {
  return {2 * bounds::side + 1, 1, bounds::side, 1, 0, bounds::side, false, period};
}

inline bool isWholeSquares(const Shape& map, int side) {
  return map.height % side == 0 && map.width % side == 0;
}

// The lists of numbers that came from a file.
using Numbers = std::vector<std::vector<float>*>;

template <typename Op>
concept Operator = std::equality_comparable<Op> && requires(const Op op, Op loaded, Shapes inputs) {
  { op.signature() } -> std::same_as<Signature>;
  { loaded.numbers() } -> std::same_as<Numbers>;
  // Throws BadModel or UnsupportedModel for parameters that a back end could not run.
  { loaded.check(inputs) } -> std::same_as<void>;
  { op.shape(inputs) } -> std::same_as<Shape>;
  // Whether it can take maps of these sizes. Unlike `check`, this depends on the tile.
  { op.fits(inputs) } -> std::same_as<bool>;
  { op.window() } -> std::same_as<Window>;
  // Multiply-adds for each value of its result.
  { op.cost() } -> std::same_as<double>;
};

inline int checkedSide(std::int64_t side) {
  if (side < 1) throw UnsupportedModel("a layer is left with no pixels");
  if (side > bounds::side) throw UnsupportedModel("a layer's map is too large");
  return static_cast<int>(side);
}

// The shape whose sides are side(the input's).
template <typename Side>
Shape resized(const Shape& input, int channels, Side side) {
  return {channels, checkedSide(side(input.height)), checkedSide(side(input.width)), input.spatial};
}

inline bool haveOneSize(Shapes inputs) {
  const Shape& first = inputs.front();
  return !first.spatial || std::ranges::all_of(inputs, [&](const Shape& other) {
    return !other.spatial || (other.height == first.height && other.width == first.width);
  });
}

inline void checkFactor(int factor) { checkedSize(factor, 1, bounds::factor, "a layer's factor"); }

}  // namespace kakudai
