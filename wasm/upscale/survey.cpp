#include "upscale/survey.h"

#include <cstdlib>

#include "upscale/changes.h"

namespace kakudai {
namespace {

double detailOf(const Picture& frame) {
  const auto [width, height] = frame.size();
  const auto light = [](Pixel pixel) {
    return (pixel.red + pixel.green + pixel.blue + kFull) * (pixel.alpha / double{kFull});
  };
  std::vector<Pixel> row(width);
  double detail = 0;
  for (int y = 0; y < height; y += 4) {
    frame.readRow(y, 0, width, row.data());
    for (int x = 1; x < width; ++x) detail += std::abs(light(row[x]) - light(row[x - 1]));
  }
  return detail;
}

}  // namespace

double Survey::add(const Picture& frame) {
  constexpr int kUsualReach = 32;
  hasColour_ |= !frame.isGrey();
  hasAlpha_ |= frame.hasAlpha();
  // Only a clear gain replaces an earlier frame, so that most animations get the gates of their first.
  if (const double detail = detailOf(frame); !key_ || detail > 1.5 * keyDetail_) {
    key_ = frame;
    keyDetail_ = detail;
  }
  const Rect whole = wholeOf(frame.size());
  double area = 0;
  for (const Rect change : last_ ? findChanges(*last_, frame, kUsualReach) : std::vector{whole}) {
    const Rect computed = change.grown(kUsualReach).within(whole);
    area += 1.0 * computed.width * computed.height;
  }
  last_ = frame;
  return std::min(area / whole.width / whole.height, 1.0);
}

}  // namespace kakudai
