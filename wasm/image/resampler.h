#pragma once

#include <cstdint>
#include <deque>
#include <vector>

#include "image/pixels.h"
#include "image/wraps.h"
#include "workers.h"

namespace kakudai {

// Resizes a stream of rows from `source` to `target`, and passes on the `window` of the target.
class Resampler : public RowSink {
 public:
  // Smooth is Catmull-Rom, weighted by alpha: with one negative lobe, it leaves no ring of faint alpha.
  // Unweighted is the same filter on four channels that know nothing of each other.
  enum class Kind : std::uint8_t { Nearest, Smooth, Unweighted };

  Resampler(Size source, Size target, Rect window, Kind kind, Wraps wraps, Workers& workers, RowSink& next);

  // The part of the source whose rows must be written to the resampler. It reaches beyond the source only
  // when that wraps.
  [[nodiscard]] Rect sourceRect() const;
  void write(const Rows& rows) override;

 private:
  using Weighted = float __attribute__((vector_size(16)));
  using WeightedRow = std::vector<Weighted>;

  // Which source pixels make each target pixel, along one side.
  class Axis {
   public:
    struct Taps {
      int first = 0;
      int count = 0;
      const float* weights = nullptr;
    };

    Axis(int source, int target, int start, int length, Kind kind, bool wraps);

    [[nodiscard]] int length() const { return static_cast<int>(taps_.size()); }
    [[nodiscard]] int sourceStart() const { return taps_.front().first; }
    [[nodiscard]] int sourceLength() const { return taps_.back().first + taps_.back().count - sourceStart(); }
    [[nodiscard]] const Taps& operator[](int index) const { return taps_[index]; }

   private:
    std::vector<Taps> taps_;
    std::vector<float> weights_;
  };

  [[nodiscard]] WeightedRow resizeRow(const Pixel* pixels) const;
  void blendRows(int y, Pixel* out) const;
  void emitReadyRows();
  void pickRows(const Rows& rows);

  Kind kind_;
  Axis columns_;
  Axis rows_;
  Workers& workers_;
  RowSink& next_;
  int bandRows_;
  // Source rows from `firstHeld_` on, already at the target's width.
  std::deque<WeightedRow> held_;
  int firstHeld_;
  int emitted_ = 0;
  std::vector<Pixel> band_;
};

}  // namespace kakudai
