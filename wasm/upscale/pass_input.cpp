#include "upscale/pass_input.h"

#include <algorithm>
#include <span>

namespace kakudai {

void PassInput::write(const Rows& rows) {
  for (int y = 0; y < rows.count; ++y) rows_.emplace_back(rows.row(y), rows.row(y) + rows.width);
}

bool PassInput::holds(Span rows) const {
  return picture_ != nullptr || resolve(borders_.down, rows, size_.height).end <= top_ + std::ssize(rows_);
}

void PassInput::keepOnly(Span rows) {
  const int first = resolve(borders_.down, rows, size_.height).start;
  for (; top_ < first && !rows_.empty(); ++top_) rows_.pop_front();
}

void PassInput::readRow(int y, Span columns, Pixel* out) const {
  if (picture_ != nullptr) return picture_->readRow(y, columns.start, columns.length(), out);
  std::copy_n(&rows_[y - top_][columns.start - left_], columns.length(), out);
}

void PassInput::cut(Rect rect, Patch& patch) const {
  patch.size = {rect.width, rect.height};
  patch.pixels.resize(static_cast<std::size_t>(rect.width) * rect.height);
  Pixel* out = patch.pixels.data();
  for (int y = rect.y; y < rect.bottom(); ++y) {
    const int row = resolve(borders_.down, y, size_.height);
    for (int x = rect.x; x < rect.right();) {
      const int column = resolve(borders_.across, x, size_.width);
      const bool inside = x >= 0 && x < size_.width;
      const int count = inside ? std::min(rect.right(), size_.width) - x : 1;
      readRow(row, {column, column + count}, out);
      if ((borders_.across == Border::Black && x >= size_.width) ||
          (borders_.down == Border::Black && y >= size_.height))
        for (Pixel& pixel : std::span(out, count)) pixel = {0, 0, 0, pixel.alpha};
      out += count;
      x += count;
    }
  }
}

}  // namespace kakudai
