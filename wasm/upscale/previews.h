#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <vector>

#include "image/pixels.h"

namespace kakudai {

// A finished part of the output, for display.
struct Preview {
  Rect rect;
  std::vector<std::uint8_t> rgba;
};

// Queues previews: of rectangles that it is given, or of the rows that pass through it.
class Previews : public RowSink {
 public:
  explicit Previews(RowSink& next) : next_(next) {}

  void keepPassingRows() { keepsRows_ = true; }
  void write(const Rows& rows) override;
  void add(int x, int y, const Rows& pixels);
  std::optional<Preview> take();

 private:
  RowSink& next_;
  bool keepsRows_ = false;
  int passedRows_ = 0;
  std::deque<Preview> queue_;
};

}  // namespace kakudai
