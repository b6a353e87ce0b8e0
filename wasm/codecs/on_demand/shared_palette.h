#pragma once

#include <limits>
#include <utility>

#include "codecs/on_demand/palette.h"

namespace kakudai {

// One palette for pixels that are drawn again, whose colours must stay or they flicker, and for new pixels.
// It starts with too many entries, and merges the pair that adds the least squared error until they fit.
class SharedPalette {
 public:
  // `usualError` is the worst entry's error if the same pixels were saved as a still picture.
  SharedPalette(const Histogram& held, const std::vector<ColourBox>& fresh, double usualError)
      : usualError_(usualError) {
    for (const auto& [colour, pixels] : sortedColours(held)) add(colour, pixels, true);
    for (const ColourBox& box : fresh) add(box.mean(), box.pixels(), false);
    for (std::size_t index = 0; index < entries_.size(); ++index) findPartner(index);
  }

  // Even once the entries fit, it goes on with merges that cost little, since later frames may have to keep
  // every entry.
  std::vector<Colour> choose(std::size_t most) && {
    constexpr double kNegligible = 0.25;
    for (std::size_t count = entries_.size(); count > 1; --count) {
      const auto cheapest = std::ranges::min_element(entries_, {}, &Entry::cost);
      if (count <= most && cheapest->cost > kNegligible * usualError_) break;
      merge(cheapest - entries_.begin(), cheapest->partner);
    }
    std::vector<Colour> colours;
    for (const Entry& entry : entries_) {
      if (entry.pixels > 0) colours.push_back(roundedColour(entry.mean));
    }
    return colours;
  }

 private:
  static constexpr double kNever = std::numeric_limits<double>::infinity();

  struct Entry {
    std::array<double, 3> mean{};
    // 0 once it has been merged into another.
    double pixels = 0;
    bool isHeld = false;
    // The entry that it would best be merged into.
    std::size_t partner = 0;
    double cost = kNever;
  };

  void add(Colour colour, double pixels, bool isHeld) {
    Entry& entry = entries_.emplace_back(Entry{.pixels = pixels, .isHeld = isHeld});
    for (int channel = 0; channel < 3; ++channel) entry.mean[channel] = channelOf(colour, channel);
  }

  [[nodiscard]] double costOf(const Entry& from, const Entry& into) const {
    // Merging a held colour away makes it flicker. This penalty allows that only where the new colours would
    // otherwise be much worse than in a still picture.
    constexpr double kFlicker = 4;
    if (from.pixels == 0 || into.pixels == 0 || (from.isHeld && !into.isHeld)) return kNever;
    double distance = 0;
    for (int channel = 0; channel < 3; ++channel) {
      const double difference = from.mean[channel] - into.mean[channel];
      distance += difference * difference;
    }
    if (!into.isHeld) return distance * from.pixels * into.pixels / (from.pixels + into.pixels);
    return distance * from.pixels + (from.isHeld ? kFlicker * usualError_ : 0);
  }

  void findPartner(std::size_t index) {
    Entry& entry = entries_[index];
    entry.cost = kNever;
    for (std::size_t other = 0; other < entries_.size(); ++other) {
      const double cost = costOf(entry, entries_[other]);
      if (other == index || cost >= entry.cost) continue;
      entry.cost = cost;
      entry.partner = other;
    }
  }

  void merge(std::size_t from, std::size_t into) {
    Entry& kept = entries_[into];
    const double moved = std::exchange(entries_[from].pixels, 0);
    kept.pixels += moved;
    for (int channel = 0; channel < 3 && !kept.isHeld; ++channel)
      kept.mean[channel] += (entries_[from].mean[channel] - kept.mean[channel]) * moved / kept.pixels;
    for (std::size_t index = 0; index < entries_.size(); ++index) {
      const Entry& entry = entries_[index];
      const bool isStale = index == into || entry.partner == from || entry.partner == into;
      if (isStale && entry.cost != kNever) findPartner(index);
    }
  }

  std::vector<Entry> entries_;
  double usualError_;
};

}  // namespace kakudai
