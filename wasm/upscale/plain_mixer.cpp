#include "upscale/plain_mixer.h"

#include <cmath>
#include <optional>

#include "upscale/colour_shift.h"

namespace kakudai {
namespace {

// About one of the source's pixels.
int cellSideOf(Size source, Size output) {
  return std::max(1, static_cast<int>(std::lround(1.0 * output.width / source.width)));
}

}  // namespace

int PlainMixer::reachOf(Size source, const JobSpec& spec) {
  return spec.look.keepsColours ? ColourShift::kReach * cellSideOf(source, spec.output) : 0;
}

Rect PlainMixer::extentOf(Size source, const JobSpec& spec) {
  if (!spec.look.keepsColours) return spec.window;
  const Rect grown = spec.window.grown(reachOf(source, spec));
  const auto along = [side = cellSideOf(source, spec.output)](int start, int end, int length, bool wraps) {
    const Span span{floorTo(start, side), end};
    return wraps ? span : Span{std::max(span.start, 0), std::min(span.end, length)};
  };
  const Span columns = along(grown.x, grown.right(), spec.output.width, spec.wraps.across);
  const Span rows = along(grown.y, grown.bottom(), spec.output.height, spec.wraps.down);
  return {columns.start, rows.start, columns.length(), rows.length()};
}

PlainMixer::PlainMixer(const Picture& picture, const JobSpec& spec, Workers& workers, RowSink& next)
    : look_(spec.look),
      weighsByAlpha_(!spec.alphaIsData),
      cellSide_(look_.keepsColours ? cellSideOf(picture.size(), spec.output) : 1),
      reach_(reachOf(picture.size(), spec)),
      window_(spec.window),
      extent_(extentOf(picture.size(), spec)),
      workers_(workers),
      next_(next),
      source_(picture, {Border::Wrap, Border::Wrap}),
      resampler_(picture.size(), spec.output, extent_, spec.smoothKind(), spec.wraps, workers, plain_),
      top_(extent_.y),
      passed_(window_.y) {}

void PlainMixer::HeldRows::write(const Rows& rows) {
  for (int y = 0; y < rows.count; ++y) pixels.insert(pixels.end(), rows.row(y), rows.row(y) + rows.width);
}

int PlainMixer::endOf(const HeldRows& held) const {
  return top_ + static_cast<int>(held.pixels.size() / extent_.width);
}

void PlainMixer::write(const Rows& rows) {
  result_.write(rows);
  if (endOf(result_) == extent_.bottom()) return passOn(window_.bottom());
  // The cells around a band are measured again for the next, so a band should be higher than they are.
  const int ready = std::min(endOf(result_) - reach_, window_.bottom());
  if (ready - passed_ > 3 * reach_) passOn(ready);
}

void PlainMixer::passOn(int end) {
  constexpr int kSourceRowsAtOnce = 4;
  if (end <= passed_) return;
  const Rect read = resampler_.sourceRect();
  for (Patch patch; endOf(plain_) < endOf(result_); sourceRows_ += patch.size.height) {
    source_.cut(
        {read.x, read.y + sourceRows_, read.width, std::min(kSourceRowsAtOnce, read.height - sourceRows_)},
        patch);
    resampler_.write(patch.rows());
  }
  const Rows result{result_.pixels.data(), extent_.width, extent_.width, endOf(result_) - top_};
  const Rows plain{plain_.pixels.data(), extent_.width, extent_.width, result.count};
  std::optional<ColourShift> shift;
  if (look_.keepsColours) shift.emplace(result, plain, cellSide_, weighsByAlpha_, workers_);

  std::vector<Pixel> band(static_cast<std::size_t>(end - passed_) * window_.width);
  workers_.forEach(end - passed_, [&](int row) {
    const int y = passed_ + row - top_;
    for (int column = 0; column < window_.width; ++column) {
      const int x = window_.x + column - extent_.x;
      const FourFloats base = floatsOf(plain.row(y)[x]);
      FourFloats own = floatsOf(result.row(y)[x]);
      if (shift) own = floatsOf(toPixel(shift->corrected(y, x, own, base)));
      band[row * window_.width + column] = toPixel(base + (own - base) * look_.strength);
    }
  });
  next_.write({band.data(), window_.width, window_.width, end - passed_});
  passed_ = end;

  const int spent = std::max(floorTo(passed_ - reach_, cellSide_) - top_, 0);
  for (HeldRows* held : {&result_, &plain_})
    held->pixels.erase(held->pixels.begin(), held->pixels.begin() + spent * extent_.width);
  top_ += spent;
}

}  // namespace kakudai
