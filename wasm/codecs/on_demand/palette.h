#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <span>
#include <unordered_map>
#include <vector>

namespace kakudai {

// 0xRRGGBB.
using Colour = std::uint32_t;
// How many pixels have each colour.
using Histogram = std::unordered_map<Colour, int>;

constexpr int channelOf(Colour colour, int channel) {
  return static_cast<int>(colour >> (16 - 8 * channel) & 255);
}
constexpr Colour colourOf(const std::array<int, 3>& channels) {
  return channels[0] << 16 | channels[1] << 8 | channels[2];
}

inline Colour roundedColour(const std::array<double, 3>& channels) {
  const auto rounded = [&](int channel) { return static_cast<int>(std::lround(channels[channel])); };
  return colourOf({rounded(0), rounded(1), rounded(2)});
}

// Some of a histogram's colours.
class ColourBox {
 public:
  using Counted = std::pair<Colour, int>;

  explicit ColourBox(std::span<Counted> colours) : colours_(colours) {
    std::array<double, 3> squares{};
    for (const auto& [colour, count] : colours) {
      pixels_ += count;
      for (int channel = 0; channel < 3; ++channel) {
        const double value = channelOf(colour, channel);
        mean_[channel] += count * value;
        squares[channel] += count * value * value;
      }
    }
    for (int channel = 0; channel < 3; ++channel) {
      mean_[channel] /= pixels_;
      const double error = squares[channel] - pixels_ * mean_[channel] * mean_[channel];
      if (colours.size() == 1 || error <= error_) continue;
      error_ = error;
      widest_ = channel;
    }
  }

  [[nodiscard]] double error() const { return error_; }
  [[nodiscard]] double pixels() const { return pixels_; }
  [[nodiscard]] Colour mean() const { return roundedColour(mean_); }

  // Splits the box at the mean of the channel that varies most. This keeps the lower half, and returns the
  // upper.
  ColourBox split() {
    const auto upper = std::ranges::partition(
        colours_, [&](const Counted& each) { return channelOf(each.first, widest_) <= mean_[widest_]; });
    const ColourBox other(colours_.last(upper.size()));
    *this = ColourBox(colours_.first(colours_.size() - upper.size()));
    return other;
  }

 private:
  std::span<Counted> colours_;
  double pixels_ = 0;
  std::array<double, 3> mean_{};
  double error_ = 0.25;  // less than any two colours have
  int widest_ = 0;
};

// So that nothing depends on the order of a hash table.
inline std::vector<ColourBox::Counted> sortedColours(const Histogram& histogram) {
  std::vector<ColourBox::Counted> colours(histogram.begin(), histogram.end());
  std::ranges::sort(colours);
  return colours;
}

// Splits the worst box until there are `most`, or each colour has its own. The boxes refer to `colours`.
inline std::vector<ColourBox> boxesOf(std::span<ColourBox::Counted> colours, std::size_t most) {
  if (colours.empty()) return {};
  std::vector<ColourBox> boxes{ColourBox(colours)};
  while (boxes.size() < std::min(most, colours.size()))
    boxes.push_back(std::ranges::max_element(boxes, {}, &ColourBox::error)->split());
  return boxes;
}

// The colours themselves if they are few enough.
inline std::vector<Colour> chooseColours(const Histogram& histogram, std::size_t most) {
  std::vector<ColourBox::Counted> colours = sortedColours(histogram);
  const std::vector<ColourBox> boxes = boxesOf(colours, most);
  std::vector<Colour> chosen(boxes.size());
  std::ranges::transform(boxes, chosen.begin(), &ColourBox::mean);
  return chosen;
}

class Palette {
 public:
  explicit Palette(std::vector<Colour> colours) : colours_(std::move(colours)) {
    for (std::size_t index = 0; index < colours_.size(); ++index) exact_.emplace(colours_[index], index);
  }

  [[nodiscard]] const std::vector<Colour>& colours() const { return colours_; }
  [[nodiscard]] bool has(Colour colour) const { return exact_.contains(colour); }

  int nearest(Colour colour) {
    if (const auto found = exact_.find(colour); found != exact_.end()) return found->second;
    const auto distance = [&](Colour other) {
      int sum = 0;
      for (int channel = 0; channel < 3; ++channel) {
        const int difference = channelOf(colour, channel) - channelOf(other, channel);
        sum += difference * difference;
      }
      return sum;
    };
    // Colours that differ only in their lowest bit share one cached result.
    const auto [cached, isNew] = near_.try_emplace(colour & 0xfefefe);
    if (isNew)
      cached->second = static_cast<int>(std::ranges::min_element(colours_, {}, distance) - colours_.begin());
    return cached->second;
  }

 private:
  std::vector<Colour> colours_;
  std::unordered_map<Colour, int> exact_;
  std::unordered_map<Colour, int> near_;
};

}  // namespace kakudai
