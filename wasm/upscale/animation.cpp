#include "upscale/animation.h"

#include <array>
#include <cmath>
#include <cstring>
#include <utility>

#include "image/bleed.h"
#include "image/pixel_vectors.h"
#include "upscale/changes.h"

namespace kakudai {
namespace {

// Takes those of two pixels that differ noticeably from the kept ones, and tells which. Tiles of another
// shape round differently: a quarter of a level is no change, and would only make noise.
std::array<bool, 2> takeNoticeable(const Pixel* fresh, Pixel* kept, bool seesClear) {
  using TwoPixels = std::int64_t __attribute__((vector_size(16)));
  constexpr std::uint16_t kRounding = kFull / 255 / 4;
  EightSamples old;
  EightSamples now;
  std::memcpy(&old, kept, sizeof old);
  std::memcpy(&now, fresh, sizeof now);
  const EightSamples distance =
      __builtin_elementwise_sub_sat(old, now) | __builtin_elementwise_sub_sat(now, old);
  const auto alphas = std::bit_cast<TwoPixels>((old | now) & EightSamples{0, 0, 0, kFull, 0, 0, 0, kFull});
  const TwoPixels noticed =
      (std::bit_cast<TwoPixels>(distance > kRounding) != 0) & ((alphas | (seesClear ? 1 : 0)) != 0);
  const TwoPixels taken =
      (std::bit_cast<TwoPixels>(now) & noticed) | (std::bit_cast<TwoPixels>(old) & ~noticed);
  std::memcpy(static_cast<void*>(kept), &taken, sizeof taken);
  return {noticed[0] != 0, noticed[1] != 0};
}

// Gives the columns that hold all the pixels that it took.
Span takeNoticeable(const Pixel* fresh, int width, Pixel* kept, bool seesClear) {
  Span taken{width, 0};
  const auto note = [&](int x, std::array<bool, 2> noticed) {
    if (!noticed[0] && !noticed[1]) return;
    taken = {std::min(taken.start, noticed[0] ? x : x + 1), noticed[1] ? x + 2 : x + 1};
  };
  for (int x = 0; x + 1 < width; x += 2) note(x, takeNoticeable(fresh + x, kept + x, seesClear));
  if (width % 2 == 1) {
    std::array last{kept[width - 1], Pixel{}};
    note(width - 1, takeNoticeable(std::array{fresh[width - 1], Pixel{}}.data(), last.data(), seesClear));
    kept[width - 1] = last[0];
  }
  return taken;
}

double areaOf(Rect rect) { return 1.0 * rect.width * rect.height; }

}  // namespace

Animation::Animation(Picture keyFrame, JobSpec spec, Workers& workers)
    : key_(std::move(keyFrame)),
      spec_(std::move(spec)),
      workers_(workers),
      canvas_(static_cast<std::size_t>(spec_.window.width) * spec_.window.height) {
  prepare(key_);
}

// A frame's own mean under its clear areas would change them all with every frame.
void Animation::prepare(Picture& frame) const {
  constexpr std::uint16_t kGrey = 128 * 257;
  if (!spec_.passes.empty() && !spec_.alphaIsData)
    bleed(frame, spec_.wraps, workers_, Pixel{kGrey, kGrey, kGrey});
}

Rect Animation::reachOf(Rect change) const {
  Size size = key_.size();
  for (const auto& [geometry, colour, alpha] : spec_.passes) {
    // Blended tiles are not quite local, so a part that was made alone would show its outline.
    if (geometry.overlap > 0) return spec_.window;
    const Rect reach = change.grown(std::max(geometry.context, kBicubicRadius) + geometry.multiple - 1);
    const int scale = geometry.scale;
    change = {reach.x * scale, reach.y * scale, reach.width * scale, reach.height * scale};
    size = {size.width * scale, size.height * scale};
  }
  const auto resized = [&](Span span, int from, int to, bool wraps) {
    const double factor = 1.0 * to / from;
    // The smooth filter reaches two pixels of the coarser picture, and rounding one more.
    const int taps =
        PlainMixer::reachOf(key_.size(), spec_) + 1 +
        static_cast<int>(std::ceil(2 * (spec_.nearest && !spec_.look.mixes() ? 1 : std::max(factor, 1.0))));
    const Span reach{static_cast<int>(std::floor(span.start * factor)) - taps,
                     static_cast<int>(std::ceil(span.end * factor)) + taps};
    return wraps && (reach.start < 0 || reach.end > to) ? Span{0, to} : reach;
  };
  const Span columns =
      resized({change.x, change.right()}, size.width, spec_.output.width, spec_.wraps.across);
  const Span rows = resized({change.y, change.bottom()}, size.height, spec_.output.height, spec_.wraps.down);
  return Rect{columns.start, rows.start, columns.length(), rows.length()}.within(spec_.window);
}

void Animation::show(const Picture& frame) {
  Picture next = frame.withChannels(key_.layout().channels);
  prepare(next);
  isFirst_ = !frame_;
  parts_.clear();
  const int context = spec_.passes.empty() ? 0 : spec_.passes.front().geometry.context;
  for (const Rect change :
       isFirst_ ? std::vector{wholeOf(next.size())} : findChanges(*frame_, next, 2 * context + 4)) {
    const Rect part = reachOf(change);
    if (!part.isEmpty() && std::ranges::count(parts_, part) == 0) parts_.push_back(part);
  }
  frame_ = std::move(next);
  changed_ = isFirst_ ? wholeOf(spec_.window.size()) : Rect{};
  areaOfParts_ = shareDone_ = shareOfJob_ = 0;
  for (const Rect part : parts_) areaOfParts_ += areaOf(part);
}

Job* Animation::nextJob() {
  if (freezesGates_) spec_.gates = job_->gates();
  job_.reset();
  shareDone_ += shareOfJob_;
  if (parts_.empty()) return nullptr;
  const auto hasGates = [](const PassSpec& pass) { return pass.geometry.gateChannels > 0; };
  freezesGates_ = !spec_.gates && std::ranges::any_of(spec_.passes, hasGates);
  JobSpec spec = spec_;
  if (freezesGates_) {
    // A job for one pixel samples the gates of the whole picture.
    spec.window = {spec_.window.x, spec_.window.y, 1, 1};
    spec.abilities.wholeBytes = 0;
  } else {
    spec.window = parts_.back();
    parts_.pop_back();
  }
  part_ = spec.window;
  writtenRows_ = 0;
  shareOfJob_ = freezesGates_ ? 0 : areaOf(part_) / areaOfParts_;
  job_ = std::make_unique<Job>(freezesGates_ ? key_ : *frame_, spec, workers_, static_cast<RowSink&>(*this));
  return job_.get();
}

void Animation::write(const Rows& rows) {
  const int left = part_.x - spec_.window.x;
  const int top = part_.y - spec_.window.y + std::exchange(writtenRows_, writtenRows_ + rows.count);
  std::vector<Span> taken(rows.count);
  workers_.forEach(rows.count, [&](int row) {
    Pixel* const kept = &canvas_[(top + row) * spec_.window.width + left];
    if (isFirst_) std::copy_n(rows.row(row), rows.width, kept);
    taken[row] = takeNoticeable(rows.row(row), rows.width, kept, spec_.alphaIsData);
  });
  for (int row = 0; row < rows.count; ++row)
    changed_ = changed_.joined({left + taken[row].start, top + row, taken[row].length(), 1});
  if (changed_.isEmpty()) changed_ = {};
}

void Animation::writePart(Rect part, RowSink& sink) const {
  sink.write({&canvas_[part.y * spec_.window.width + part.x], spec_.window.width, part.width, part.height});
}

}  // namespace kakudai
