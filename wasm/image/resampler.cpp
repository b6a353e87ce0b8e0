#include "image/resampler.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace kakudai {
namespace {

// Rows are handled in bands of about this many pixels, which bounds the memory.
constexpr int kBandPixels = 1 << 18;

// Added to alpha while it weighs colours, so that wholly transparent areas keep theirs.
constexpr float kAlphaFloor = 0.25F;

double catmullRom(double distance) {
  const double x = std::abs(distance);
  if (x < 1) return (1.5 * x - 2.5) * x * x + 1;
  return x < 2 ? ((2.5 - 0.5 * x) * x - 4) * x + 2 : 0;
}

}  // namespace

Resampler::Axis::Axis(int source, int target, int start, int length, Kind kind, bool wraps) : taps_(length) {
  const double step = static_cast<double>(source) / target;
  const double stretch = std::max(step, 1.0);
  const bool picks = kind == Kind::Nearest || source == target;
  const int mostTaps = picks ? 1 : static_cast<int>(4 * stretch) + 2;
  weights_.resize(static_cast<std::size_t>(length) * mostTaps, 1);
  for (int index = 0; index < length; ++index) {
    float* weights = &weights_[static_cast<std::size_t>(index) * mostTaps];
    const double centre = (start + index + 0.5) * source / target;
    if (picks) {
      taps_[index] = {static_cast<int>(std::floor(centre)), 1, weights};
      continue;
    }
    int first = std::ceil(centre - 0.5 - 2 * stretch);
    int last = std::floor(centre - 0.5 + 2 * stretch);
    if (!wraps) {
      first = std::max(first, 0);
      last = std::min(last, source - 1);
    }
    double sum = 0;
    for (int at = first; at <= last; ++at)
      sum += weights[at - first] = catmullRom((at + 0.5 - centre) / stretch);
    for (int at = first; at <= last; ++at) weights[at - first] /= sum;
    taps_[index] = {first, last - first + 1, weights};
  }
}

Resampler::Resampler(Size source, Size target, Rect window, Kind kind, Wraps wraps, Workers& workers,
                     RowSink& next)
    : kind_(kind),
      columns_(source.width, target.width, window.x, window.width, kind, wraps.across),
      rows_(source.height, target.height, window.y, window.height, kind, wraps.down),
      workers_(workers),
      next_(next),
      bandRows_(std::max(kBandPixels / window.width, 16)),
      firstHeld_(rows_.sourceStart()) {}

Rect Resampler::sourceRect() const {
  return {columns_.sourceStart(), rows_.sourceStart(), columns_.sourceLength(), rows_.sourceLength()};
}

void Resampler::write(const Rows& rows) {
  if (kind_ == Kind::Nearest) return pickRows(rows);
  for (int start = 0; start < rows.count; start += bandRows_) {
    const int count = std::min(bandRows_, rows.count - start);
    const std::size_t before = held_.size();
    held_.resize(before + count);
    workers_.forEach(count, [&](int index) { held_[before + index] = resizeRow(rows.row(start + index)); });
    emitReadyRows();
  }
}

// Nearest neighbour copies pixels, and holds no rows.
void Resampler::pickRows(const Rows& rows) {
  const int width = columns_.length();
  const int top = std::exchange(firstHeld_, firstHeld_ + rows.count);
  const int left = columns_.sourceStart();
  for (;;) {
    int count = 0;
    while (count < bandRows_ && emitted_ + count < rows_.length() &&
           rows_[emitted_ + count].first < firstHeld_)
      ++count;
    if (count == 0) return;
    band_.resize(std::max(band_.size(), static_cast<std::size_t>(count) * width));
    workers_.forEach(count, [&](int index) {
      const Pixel* const from = rows.row(rows_[emitted_ + index].first - top);
      Pixel* const to = &band_[index * width];
      const Axis::Taps* const taps = &columns_[0];
      for (int x = 0; x < width; ++x) to[x] = from[taps[x].first - left];
    });
    next_.write({band_.data(), width, width, count});
    emitted_ += count;
  }
}

Resampler::WeightedRow Resampler::resizeRow(const Pixel* pixels) const {
  WeightedRow source(columns_.sourceLength());
  for (Weighted& weighted : source) {
    const Pixel pixel = *pixels++;
    const Weighted colour{static_cast<float>(pixel.red), static_cast<float>(pixel.green),
                          static_cast<float>(pixel.blue), 1};
    weighted = colour * (kind_ == Kind::Smooth ? pixel.alpha + kAlphaFloor : 1);
    weighted[3] = pixel.alpha + kAlphaFloor;
  }
  WeightedRow row(columns_.length());
  for (int x = 0; x < columns_.length(); ++x) {
    const Axis::Taps& taps = columns_[x];
    const Weighted* in = &source[taps.first - columns_.sourceStart()];
    Weighted sum{};
    for (int tap = 0; tap < taps.count; ++tap) sum += in[tap] * taps.weights[tap];
    row[x] = sum;
  }
  return row;
}

void Resampler::blendRows(int y, Pixel* out) const {
  const Axis::Taps& taps = rows_[y];
  WeightedRow sums(columns_.length());
  for (int tap = 0; tap < taps.count; ++tap) {
    const Weighted* in = held_[taps.first + tap - firstHeld_].data();
    const float weight = taps.weights[tap];
    for (Weighted& sum : sums) sum += *in++ * weight;
  }
  for (const Weighted& sum : sums) {
    const float weight = sum[3];
    const float divisor = kind_ == Kind::Smooth ? weight : 1;
    const Weighted colour = divisor == 0 ? Weighted{} : sum / divisor;
    *out++ = {toSample(colour[0]), toSample(colour[1]), toSample(colour[2]), toSample(weight - kAlphaFloor)};
  }
}

void Resampler::emitReadyRows() {
  const int width = columns_.length();
  const int received = firstHeld_ + static_cast<int>(held_.size());
  const auto isReady = [&](int y) {
    return y < rows_.length() && rows_[y].first + rows_[y].count <= received;
  };
  while (isReady(emitted_)) {
    int count = 1;
    while (count < bandRows_ && isReady(emitted_ + count)) ++count;
    band_.resize(std::max(band_.size(), static_cast<std::size_t>(count) * width));
    workers_.forEach(count, [&](int index) { blendRows(emitted_ + index, band_.data() + index * width); });
    next_.write({band_.data(), width, width, count});
    emitted_ += count;
  }
  const int firstNeeded = emitted_ < rows_.length() ? std::min(rows_[emitted_].first, received) : received;
  held_.erase(held_.begin(), held_.begin() + (firstNeeded - firstHeld_));
  firstHeld_ = firstNeeded;
}

}  // namespace kakudai
