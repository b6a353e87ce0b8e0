#include "gpu/layers/convolution.h"

namespace kakudai::gpu {

// It runs on the convolution's shader, with stride² groups of outputs that are interleaved as they are
// stored.
Layer makeLayer(const Deconvolution& /*filter*/, const LayerSource& source) {
  return makeConvolution(source);
}

}  // namespace kakudai::gpu
