#include "upscale/held_frame.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <vector>

namespace kakudai {
namespace {

constexpr int kBlockSide = 16;

// What counts as noise in a block, in levels of 255 over its RGB samples. docs/video.md has the reasons.
constexpr double kNoiseMean = 1;
constexpr double kNoiseRootMeanSquare = 2.5;
constexpr double kNoisePeak = 20;
// Noise averages out over a whole frame, and a fade does not.
constexpr double kFadeMean = 0.2;
// Where most blocks change, holding the others would save little, and make a slow pan move in patches.
constexpr double kMostChangedShare = 0.6;
// How far the outline moves from that of a scene's first frame: at a cut, or in the course of a fade or a
// pan.
constexpr float kSceneLevels = 16;

struct Difference {
  double sum = 0;
  double squares = 0;
  double peak = 0;
};

// Of samples in 12 bits at most, so that the sums fit integers and the loop is vectorised.
template <typename Sample>
Difference differenceIn(Rect block, const SampleLayout& layout, ByteView before, ByteView after) {
  constexpr int kShift = sizeof(Sample) == 2 ? 4 : 0;
  constexpr double kLevel = 1 << kShift;
  Difference difference;
  for (int y = block.y; y < block.bottom(); ++y) {
    const auto* const old = reinterpret_cast<const Sample*>(&before[layout.offset(y, block.x)]);
    const auto* const now = reinterpret_cast<const Sample*>(&after[layout.offset(y, block.x)]);
    int sum = 0;
    int squares = 0;
    int peak = 0;
    for (int index = 0; index < block.width * layout.channels; ++index) {
      const int step = (now[index] >> kShift) - (old[index] >> kShift);
      sum += step;
      squares += step * step;
      peak = std::max(peak, std::abs(step));
    }
    difference = {difference.sum + sum / kLevel, difference.squares + squares / kLevel / kLevel,
                  std::max(difference.peak, peak / kLevel)};
  }
  return difference;
}

}  // namespace

HeldFrame::Outline HeldFrame::outlineOf(const Picture& frame) {
  constexpr int kRowsPerPart = 4;
  const auto [width, height] = frame.size();
  Outline outline{};
  std::vector<Pixel> row(width);
  for (int line = 0; line < kGridSide * kRowsPerPart; ++line) {
    frame.readRow(line * height / (kGridSide * kRowsPerPart), 0, width, row.data());
    for (int x = 0; x < width; ++x) {
      outline[line / kRowsPerPart * kGridSide + x * kGridSide / width] +=
          static_cast<float>(row[x].red + row[x].green + row[x].blue);
    }
  }
  for (float& part : outline) part *= kGridSide / (3.0F * 257 * kRowsPerPart * static_cast<float>(width));
  return outline;
}

bool HeldFrame::startsScene(const Picture& frame, const Outline& outline) const {
  const SampleLayout& held = held_.layout;
  if (frame.size() != held.size || frame.depth() != held.depth || frame.layout().channels > held.channels)
    return true;
  float distance = 0;
  for (std::size_t part = 0; part < outline.size(); ++part)
    distance += std::abs(outline[part] - sceneOutline_[part]);
  return distance > kSceneLevels * outline.size();
}

bool HeldFrame::update(const Picture& frame) {
  if (const Outline outline = outlineOf(frame); startsScene(frame, outline)) {
    held_ = {frame.layout(), {frame.samples().begin(), frame.samples().end()}};
    sceneOutline_ = outline;
    return true;
  }
  const SampleLayout& layout = held_.layout;
  const Picture next = frame.withChannels(layout.channels);
  const auto compare = layout.depth == 8 ? differenceIn<std::uint8_t> : differenceIn<std::uint16_t>;
  std::vector<Rect> changed;
  int blocks = 0;
  Difference ofStill;
  double stillSamples = 0;
  for (int y = 0; y < layout.size.height; y += kBlockSide) {
    for (int x = 0; x < layout.size.width; x += kBlockSide, ++blocks) {
      const Rect block = Rect{x, y, kBlockSide, kBlockSide}.within(wholeOf(layout.size));
      const double samples = block.width * block.height * layout.channels;
      const auto [sum, squares, peak] = compare(block, layout, held_.bytes, next.samples());
      if (std::abs(sum) >= kNoiseMean * samples ||
          squares > kNoiseRootMeanSquare * kNoiseRootMeanSquare * samples || peak > kNoisePeak) {
        changed.push_back(block);
      } else {
        ofStill.sum += sum;
        stillSamples += samples;
      }
    }
  }
  if (std::abs(ofStill.sum) > kFadeMean * stillSamples ||
      static_cast<double>(changed.size()) > kMostChangedShare * blocks) {
    changed = {wholeOf(layout.size)};
  }
  for (const Rect block : changed) {
    for (int y = block.y; y < block.bottom(); ++y) {
      const std::size_t offset = layout.offset(y, block.x);
      std::memcpy(&held_.bytes[offset], &next.samples()[offset], block.width * layout.pixelBytes());
    }
  }
  return false;
}

}  // namespace kakudai
