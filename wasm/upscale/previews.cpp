#include "upscale/previews.h"

#include <algorithm>

#include "image/pack.h"

namespace kakudai {
namespace {

// A page draws this many in a few milliseconds.
constexpr int kLargestPreview = 1'000'000;

}  // namespace

void Previews::write(const Rows& rows) {
  if (keepsRows_) add(0, passedRows_, rows);
  passedRows_ += rows.count;
  next_.write(rows);
}

void Previews::add(int x, int y, const Rows& pixels) {
  const int step = std::max(kLargestPreview / pixels.width, 1);
  for (int first = 0; first < pixels.count; first += step) {
    const Rect rect{x, y + first, pixels.width, std::min(step, pixels.count - first)};
    std::vector<std::uint8_t> rgba(static_cast<std::size_t>(rect.width) * rect.height * 4);
    const SampleLayout layout{{rect.width, rect.height}, 4, 8};
    for (int row = 0; row < rect.height; ++row) {
      packRow(pixels.row(first + row), layout, false, &rgba[row * layout.rowBytes()]);
    }
    queue_.push_back({rect, std::move(rgba)});
  }
}

std::optional<Preview> Previews::take() {
  if (queue_.empty()) return {};
  Preview preview = std::move(queue_.front());
  queue_.pop_front();
  return preview;
}

}  // namespace kakudai
