#pragma once

#include "graph/architectures/architecture.h"
#include "graph/readers/checkpoint_file.h"

namespace kakudai::checkpoint {

struct Checkpoint : BuiltNetwork {
  std::string architecture;
};

// Tells the container by its content, and the family by its tensors' names. The sink gets each node as soon
// as it is built, and `keepNeeded` makes a graph of them. Throws BadModel or UnsupportedModel.
Checkpoint readCheckpoint(const File& file, const NodeSink& sink);

}  // namespace kakudai::checkpoint
