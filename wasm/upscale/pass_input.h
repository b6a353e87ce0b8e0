#pragma once

#include <deque>
#include <vector>

#include "image/picture.h"
#include "upscale/border.h"

namespace kakudai {

// A rectangle of pixels, cut out with its context.
struct Patch {
  Size size;
  std::vector<Pixel> pixels;

  [[nodiscard]] const Pixel* row(int y) const { return &pixels[static_cast<std::size_t>(y) * size.width]; }
  [[nodiscard]] Rows rows() const { return {pixels.data(), size.width, size.width, size.height}; }
};

// What a pass reads: the decoded picture, or the rows that the pass before it has written so far.
class PassInput : public RowSink {
 public:
  PassInput(const Picture& picture, Borders borders)
      : picture_(&picture), size_(picture.size()), borders_(borders) {}
  // It will be written the rows of `part`, which is within a picture of this size unless that wraps.
  PassInput(Size size, Borders borders, Rect part)
      : size_(size), borders_(borders), left_(part.x), top_(part.y) {}

  void write(const Rows& rows) override;

  // Whether these rows can be cut yet.
  [[nodiscard]] bool holds(Span rows) const;
  // Forgets the rows above all that these need.
  void keepOnly(Span rows);
  // The rectangle may reach beyond the edges.
  void cut(Rect rect, Patch& patch) const;

 private:
  void readRow(int y, Span columns, Pixel* out) const;

  const Picture* picture_ = nullptr;
  Size size_;
  Borders borders_;
  int left_ = 0;
  int top_ = 0;
  std::deque<std::vector<Pixel>> rows_;
};

}  // namespace kakudai
