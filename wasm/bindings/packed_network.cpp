#include "engine/packed_network.h"

#include "bindings/glue.h"

namespace kakudai::bindings {

EMSCRIPTEN_BINDINGS(packed_network) {
  class_<PackedNetwork>("PackedNetwork")
      .constructor(+[](const std::shared_ptr<Network>& network) {
        return std::make_unique<PackedNetwork>(network, pool());
      })
      .function("bytes", &PackedNetwork::bytes);
}

}  // namespace kakudai::bindings
