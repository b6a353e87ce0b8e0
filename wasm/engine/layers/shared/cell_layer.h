#pragma once

#include <span>
#include <vector>

#include "engine/layers/shared/packed_filter.h"
#include "engine/profiler.h"

namespace kakudai {

// A layer that is computed cell by cell, with an epilogue. Flat cells are copied.
class CellLayer : public Layer {
 public:
  struct Costs {
    KernelWork cell;  // what one takes
    int cellsPerCall = 1;
    std::size_t scratchFloats = 0;
  };

  [[nodiscard]] Stages makeStages(const Schedule& schedule) const override;
  [[nodiscard]] bool usesIntegers() const override { return first().usesIntegers() || last().usesIntegers(); }
  [[nodiscard]] ConvolutionCall callIn(const Workspace& workspace) const;
  [[nodiscard]] ValueId result() const { return step_.result; }

  [[nodiscard]] virtual Costs costs() const = 0;
  virtual void run(const ConvolutionCall& call, std::span<const Cell> cells, float* scratch) const = 0;

 protected:
  explicit CellLayer(const LayerSource& source);

  // The filter that reads the input, and the one whose sums are stored.
  [[nodiscard]] virtual const PackedFilter& first() const = 0;
  [[nodiscard]] virtual const PackedFilter& last() const = 0;

 private:
  [[nodiscard]] Offset shiftOf(Rect part) const;

  const Step& step_;
  std::vector<float> slopes_;
};

}  // namespace kakudai
