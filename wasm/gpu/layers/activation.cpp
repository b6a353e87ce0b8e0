#include "gpu/layers/activation.h"

#include "gpu/layers/shared/linear_pair.h"
#include "gpu/layers/shared/vector_layer.h"

namespace kakudai::gpu {

namespace {

// A GELU between two linear layers ends the first of them.
Layer makePerceptron(const LayerSource& source) {
  const LinearPair pair(source, Ending::Gelu);
  return {[pair](Recorder& recorder, Rect part) {
            const View wide = pair.widen(recorder, part);
            pair.second.finishStep(recorder, {&wide, 1}, pair.step, part);
          },
          pair.first.work() + pair.second.work(), slicesOf(pair.wideChannels)};
}

}  // namespace

int storeSlopes(const Activation& leaky, const LayerSource& source) {
  return source.library.store(leaky.slopes.size() == 1 ? std::vector(source.channels, leaky.slopes[0])
                                                       : leaky.slopes);
}

Layer makeLayer(const Activation& activation, const LayerSource& source) {
  if (source.step.linears) return makePerceptron(source);
  const bool leaky = activation.kind == Activation::Kind::Leaky;
  return byVectors(source, Kernel{"activation"},
                   {.slopes = leaky ? storeSlopes(activation, source) : 0,
                    .mode = static_cast<int>(activation.kind),
                    .low = activation.low,
                    .high = activation.high});
}

}  // namespace kakudai::gpu
