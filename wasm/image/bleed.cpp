#include "image/bleed.h"

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <optional>
#include <vector>

namespace kakudai {
namespace {

// Beyond this many pixels, a colour has next to no effect on what the networks make of visible ones.
constexpr int kReach = 8;
constexpr std::uint8_t kFar = kReach + 1;

class MeanColour {
 public:
  void add(Pixel pixel, std::uint64_t weight) {
    red_ += pixel.red * weight;
    green_ += pixel.green * weight;
    blue_ += pixel.blue * weight;
    weight_ += weight;
  }

  void add(const MeanColour& other) {
    red_ += other.red_;
    green_ += other.green_;
    blue_ += other.blue_;
    weight_ += other.weight_;
  }

  [[nodiscard]] Pixel colour() const {
    return weight_ == 0 ? Pixel{} : Pixel{mean(red_), mean(green_), mean(blue_)};
  }

 private:
  [[nodiscard]] std::uint16_t mean(std::uint64_t sum) const { return (sum + weight_ / 2) / weight_; }

  std::uint64_t red_ = 0;
  std::uint64_t green_ = 0;
  std::uint64_t blue_ = 0;
  std::uint64_t weight_ = 0;
};

// Grows the visible colours outwards ring by ring. A ring reads only the one inside it, so rows are
// independent.
class Bleeder {
 public:
  Bleeder(Picture& picture, Wraps wraps, Workers& workers)
      : picture_(picture), size_(picture.size()), wraps_(wraps), workers_(workers) {}

  void run(std::optional<Pixel> far) {
    const Pixel background = far.value_or(measureDistances());
    fillRing(kFar, [&](int, int) { return background; });
    for (int ring = 1; ring <= kReach; ++ring) {
      fillRing(ring, [&](int y, int x) { return innerColour(y, x, ring); });
    }
  }

 private:
  static std::optional<int> inside(int position, int length, bool wraps) {
    if (position >= 0 && position < length) return position;
    return wraps ? std::optional((position % length + length) % length) : std::nullopt;
  }

  // Finds each pixel's chessboard distance from a visible one, and gives the mean visible colour.
  Pixel measureDistances() {
    std::vector<std::vector<std::uint8_t>> alongRows(size_.height);
    std::vector<MeanColour> rowMeans(size_.height);
    workers_.forEach(size_.height, [&](int y) { alongRows[y] = distancesAlongRow(y, rowMeans[y]); });
    distances_.resize(size_.height);
    workers_.forEach(size_.height, [&](int y) {
      distances_[y].assign(size_.width, kFar);
      for (int step = -kReach; step <= kReach; ++step) {
        if (const auto other = inside(y + step, size_.height, wraps_.down))
          approach(distances_[y], alongRows[*other].data(), step);
      }
    });
    MeanColour mean;
    for (const MeanColour& row : rowMeans) mean.add(row);
    return mean.colour();
  }

  std::vector<std::uint8_t> distancesAlongRow(int y, MeanColour& mean) const {
    std::vector<Pixel> pixels(size_.width);
    picture_.readRow(y, 0, size_.width, pixels.data());
    for (const Pixel& pixel : pixels) mean.add(pixel, pixel.alpha);
    std::vector<std::uint8_t> padded(size_.width + 2 * kReach);
    for (int x = -kReach; x < size_.width + kReach; ++x) {
      const auto column = inside(x, size_.width, wraps_.across);
      padded[x + kReach] = column && pixels[*column].alpha > 0 ? 0 : kFar;
    }
    std::vector<std::uint8_t> distances(size_.width, kFar);
    for (int step = -kReach; step <= kReach; ++step) approach(distances, padded.data() + kReach + step, step);
    return distances;
  }

  // One step of the distance transform: a pixel that lies `step` away from one at distance d is at most
  // max(d, |step|) from a visible pixel.
  static void approach(std::vector<std::uint8_t>& distances, const std::uint8_t* others, int step) {
    const std::uint8_t least = std::abs(step);
    std::transform(
        distances.begin(), distances.end(), others, distances.begin(),
        [least](std::uint8_t own, std::uint8_t other) { return std::min(own, std::max(other, least)); });
  }

  template <typename Colour>
  void fillRing(int ring, Colour colour) {
    workers_.forEach(size_.height, [&](int y) {
      const std::vector<std::uint8_t>& row = distances_[y];
      for (auto at = row.begin(); (at = std::find(at, row.end(), ring)) != row.end(); ++at) {
        const int x = at - row.begin();
        picture_.setColour(y, x, colour(y, x));
      }
    });
  }

  [[nodiscard]] Pixel innerColour(int y, int x, int ring) const {
    MeanColour mean;
    for (int neighbour = 0; neighbour < 9; ++neighbour) {
      const auto row = inside(y + neighbour / 3 - 1, size_.height, wraps_.down);
      const auto column = inside(x + neighbour % 3 - 1, size_.width, wraps_.across);
      if (!row || !column || distances_[*row][*column] != ring - 1) continue;
      Pixel pixel;
      picture_.readRow(*row, *column, 1, &pixel);
      mean.add(pixel, pixel.alpha + 1);
    }
    return mean.colour();
  }

  Picture& picture_;
  Size size_;
  Wraps wraps_;
  Workers& workers_;
  std::vector<std::vector<std::uint8_t>> distances_;
};

}  // namespace

void bleed(Picture& picture, Wraps wraps, Workers& workers, std::optional<Pixel> far) {
  if (picture.hasAlpha()) Bleeder(picture, wraps, workers).run(far);
}

}  // namespace kakudai
