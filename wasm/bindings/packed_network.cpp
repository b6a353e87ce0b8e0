#include "engine/packed_network.h"

#include "bindings/glue.h"
#include "bindings/pool.h"
#include "kernels/gemm.h"

namespace kakudai::bindings {

EMSCRIPTEN_BINDINGS(packed_network) {
  class_<PackedNetwork>("PackedNetwork")
      .constructor(+[](const std::shared_ptr<Network>& network, bool integers) {
        return std::make_unique<PackedNetwork>(network, integers ? Products::Integer : Products::Float,
                                               pool());
      })
      .function("usesIntegers", &PackedNetwork::usesIntegers)
      .function("byteLength", &PackedNetwork::bytes);
  emscripten::function("processorFavoursIntegers", &processorFavoursIntegers);
}

}  // namespace kakudai::bindings
