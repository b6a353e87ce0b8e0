#pragma once

#include <algorithm>
#include <cstdint>

#include "image/pixels.h"
#include "rounding.h"

namespace kakudai {

// What lies beyond a picture's edges.
enum class Border : std::uint8_t {
  Replicate,
  Reflect,
  Black,  // at the right and the bottom; otherwise, and for alpha, it replicates
  Wrap,
  Supplied,  // an earlier pass has computed it
};

struct Borders {
  Border across = Border::Replicate;
  Border down = Border::Replicate;
};

// Pixels from `start` up to `end` along one axis.
struct Span {
  int start = 0;
  int end = 0;

  [[nodiscard]] int length() const { return end - start; }
  bool operator==(const Span&) const = default;
};

// The pixel that stands for `position` on an axis of this length.
constexpr int resolve(Border border, int position, int length) {
  if (border == Border::Supplied || (position >= 0 && position < length)) return position;
  if (border == Border::Wrap) return modulo(position, length);
  if (border != Border::Reflect || length == 1) return std::clamp(position, 0, length - 1);
  const int folded = modulo(position, 2 * (length - 1));
  return folded < length ? folded : 2 * (length - 1) - folded;
}

// The pixels that stand for a whole span.
constexpr Span resolve(Border border, Span span, int length) {
  const int first = resolve(border, span.start, length);
  Span read{first, first + 1};
  for (int position = span.start + 1; position < span.end; ++position) {
    const int resolved = resolve(border, position, length);
    read = {std::min(read.start, resolved), std::max(read.end, resolved + 1)};
  }
  return read;
}

inline Rect resolve(Borders borders, Rect rect, Size size) {
  const Span columns = resolve(borders.across, Span{rect.x, rect.right()}, size.width);
  const Span rows = resolve(borders.down, Span{rect.y, rect.bottom()}, size.height);
  return {columns.start, rows.start, columns.length(), rows.length()};
}

}  // namespace kakudai
