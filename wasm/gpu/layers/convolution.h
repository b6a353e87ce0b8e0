#pragma once

#include "gpu/layers/layer.h"
#include "gpu/layers/shared/winograd.h"

namespace kakudai::gpu {

// A filter that is stored in a library, and the calls that run it.
class Convolver {
 public:
  // For the filter that ends a step, with what is fused into it.
  Convolver(const LoweredFilter& filter, const LayerSource& source);
  // For one of a step's `linears`, or the filter itself.
  Convolver(const LoweredFilter& filter, Ending ending, const LayerSource& source);

  void record(Recorder& recorder, const View& input, const View& result) const;
  // Makes a part of the step's result.
  void finishStep(Recorder& recorder, std::span<const View> inputs, const Step& step, Rect part) const;

  // The multiply-adds for one pixel of its result.
  [[nodiscard]] double work() const { return sliceWork_ * call_.slices / call_.spread / call_.spread; }

 private:
  void dispatch(Recorder& recorder, std::span<const View> inputs, Call call) const;

  int kernel_;
  double sliceWork_;
  Call call_;
  std::optional<Winograd> winograd_;
};

// For a step that `lowerFilter` takes.
Layer makeConvolution(const LayerSource& source);

}  // namespace kakudai::gpu
