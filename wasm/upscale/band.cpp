#include "upscale/band.h"

#include <algorithm>

#include "rounding.h"
#include "upscale/compose.h"

namespace kakudai {
namespace {

constexpr int kRowsPerTask = 8;

float ramp(int distance, int length, bool eases) {
  if (distance >= length) return 1;
  const float linear = (static_cast<float>(distance) + 0.5F) / static_cast<float>(length);
  return eases ? linear * linear * (3 - 2 * linear) : linear;
}

float fadeIn(const Placement& placement, int position) {
  return ramp(position - placement.span.start, placement.rampIn, placement.eases);
}

float fadeOut(const Placement& placement, int position) {
  return ramp(placement.span.end - 1 - position, placement.rampOut, placement.eases);
}

// A tile's weight as a share of the weights of all tiles pasted there so far, itself included. Mixing by
// that leaves their weighted mean, with no need to store the sums.
float shareOf(const Placement& across, const Placement& down, int y, int x) {
  const float rowWeight = fadeIn(down, y) * fadeOut(down, y);
  const float pastedInRow = fadeOut(across, x);
  return rowWeight * fadeIn(across, x) * pastedInRow / (1 - fadeIn(down, y) + rowWeight * pastedInRow);
}

Pixel mix(Pixel old, Pixel fresh, float share) {
  const auto sample = [share](float from, float to) { return toSample(from + (to - from) * share); };
  return {sample(old.red, fresh.red), sample(old.green, fresh.green), sample(old.blue, fresh.blue),
          sample(old.alpha, fresh.alpha)};
}

Span clip(Span span, int start, int end) { return {std::max(span.start, start), std::min(span.end, end)}; }

}  // namespace

void Band::paste(const Tile& tile, const Placement& across, const Placement& down, Workers& workers,
                 const TileListener& listener) {
  const Span columns = clip(across.span, output_.x, output_.right());
  const Span rows = clip(down.span, output_.y, output_.bottom());
  const std::size_t size = static_cast<std::size_t>(rows.end - top_) * output_.width;
  if (size > pixels_.size()) {
    pixels_.reserve(size);  // exactly: resize alone may double it
    pixels_.resize(size);
  }

  const Span part{columns.start - across.span.start, columns.end - across.span.start};
  const bool blends = across.rampIn > 0 || down.rampIn > 0;
  workers.forEach(divideUp(rows.length(), kRowsPerTask), [&](int task) {
    std::vector<Pixel> fresh(blends ? part.length() : 0);
    const int first = rows.start + task * kRowsPerTask;
    for (int y = first; y < std::min(first + kRowsPerTask, rows.end); ++y) {
      Pixel* const out = at(y, columns.start);
      composeRow(tile, y - down.span.start, part, blends ? fresh.data() : out);
      for (int x = 0; x < std::ssize(fresh); ++x) {
        out[x] = mix(out[x], fresh[x], shareOf(across, down, y, columns.start + x));
      }
    }
  });

  const int width = std::min(columns.end, across.span.end - across.rampOut) - columns.start;
  const int height = std::min(rows.end, down.span.end - down.rampOut) - rows.start;
  if (listener && width > 0 && height > 0) {
    listener(columns.start - output_.x, rows.start - output_.y,
             {at(rows.start, columns.start), output_.width, width, height});
  }
}

void Band::finishAbove(int row) { finished_ = std::clamp(row, output_.y, output_.bottom()); }

void Band::writeSome(RowSink& sink) {
  const int first = top_ + written_;
  const int count = std::min(finished_ - first, std::max(kPixelsPerStep / output_.width, 1));
  sink.write({at(first, output_.x), output_.width, output_.width, count});
  written_ += count;
  if (hasFinishedRows()) return;
  // What the next row of tiles overlaps moves to the top.
  std::shift_left(pixels_.begin(), pixels_.end(), static_cast<std::ptrdiff_t>(written_) * output_.width);
  top_ = finished_;
  written_ = 0;
}

}  // namespace kakudai
