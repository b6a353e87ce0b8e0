#pragma once

#include <algorithm>
#include <vector>

#include "image/pixels.h"

namespace kakudai {

// Pads a picture: it passes the rows that it is given on, surrounded by one colour.
class Padder : public RowSink {
 public:
  Padder(Size size, Rect place, Pixel colour, RowSink& next)
      : size_(size), place_(place), blank_(size.width, colour), next_(next) {}

  void write(const Rows& rows) override {
    if (written_ == 0) writeBlank(place_.y);
    band_.assign(static_cast<std::size_t>(size_.width) * rows.count, blank_[0]);
    for (int y = 0; y < rows.count; ++y)
      std::copy_n(rows.row(y), rows.width, &band_[y * size_.width + place_.x]);
    next_.write({band_.data(), size_.width, size_.width, rows.count});
    written_ += rows.count;
    if (written_ == place_.height) writeBlank(size_.height - place_.bottom());
  }

 private:
  void writeBlank(int count) {
    if (count > 0) next_.write({blank_.data(), 0, size_.width, count});
  }

  Size size_;
  Rect place_;
  std::vector<Pixel> blank_;
  RowSink& next_;
  std::vector<Pixel> band_;
  int written_ = 0;
};

}  // namespace kakudai
