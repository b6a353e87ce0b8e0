#pragma once

#include "gpu/layers/layer.h"
#include "schedule/lowered_filter.h"

namespace kakudai::gpu {

// Runs a 3×3 filter as Winograd's F(4×4, 3×3), with a quarter of the multiplications. One pass transforms the
// input, one multiplies, and one transforms back. What lies between them is in the device's scratch, always
// as float32.
class Winograd {
 public:
  // Thin layers would spend more on the transforms than they save.
  static bool suits(const LoweredFilter& filter);

  Winograd(const LoweredFilter& filter, int productKernel, Library& library);

  // Does what the direct convolution would for `call`. False where the recorder's scratch is too small.
  bool record(Recorder& recorder, const Call& call) const;

 private:
  void recordBand(Recorder& recorder, const Call& call, int weightVectors) const;

  int inputs_;
  int outputs_;
  int weightsKernel_;
  int inputKernel_;
  int productKernel_;
  int outputKernel_;
};

}  // namespace kakudai::gpu
