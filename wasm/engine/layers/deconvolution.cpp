#include "engine/layers/convolution.h"

namespace kakudai {

// It runs as an ordinary convolution with stride² groups of outputs, which are interleaved as they are
// stored.
std::unique_ptr<Layer> makeLayer(const Deconvolution& filter, const LayerSource& source) {
  return makeConvolution(source, filter.cost());
}

}  // namespace kakudai
