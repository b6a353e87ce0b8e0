#pragma once

#include <algorithm>

namespace kakudai {

struct Size {
  int width = 0;
  int height = 0;

  bool operator==(const Size&) const = default;
};

struct Rect {
  int x = 0;
  int y = 0;
  int width = 0;
  int height = 0;

  [[nodiscard]] int right() const { return x + width; }
  [[nodiscard]] int bottom() const { return y + height; }
  [[nodiscard]] Size size() const { return {width, height}; }
  [[nodiscard]] bool isEmpty() const { return width <= 0 || height <= 0; }
  [[nodiscard]] Rect moved(int right, int down) const { return {x + right, y + down, width, height}; }
  [[nodiscard]] Rect grown(int margin) const {
    return {x - margin, y - margin, width + 2 * margin, height + 2 * margin};
  }

  [[nodiscard]] Rect within(Rect other) const {
    const int left = std::max(x, other.x);
    const int top = std::max(y, other.y);
    const Rect common{left, top, std::min(right(), other.right()) - left,
                      std::min(bottom(), other.bottom()) - top};
    return common.isEmpty() ? Rect{} : common;
  }

  // The smallest that holds both.
  [[nodiscard]] Rect joined(Rect other) const {
    if (isEmpty() || other.isEmpty()) return isEmpty() ? other : *this;
    const int left = std::min(x, other.x);
    const int top = std::min(y, other.y);
    return {left, top, std::max(right(), other.right()) - left, std::max(bottom(), other.bottom()) - top};
  }

  bool operator==(const Rect&) const = default;
};

inline Rect wholeOf(Size size) { return {0, 0, size.width, size.height}; }

}  // namespace kakudai
