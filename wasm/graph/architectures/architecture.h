#pragma once

#include "geometry.h"
#include "graph/architectures/shared/weights.h"
#include "graph/builder.h"

// A checkpoint has named tensors and no graph. Each family knows its graph, and reads its sizes from them.
namespace kakudai::checkpoint {

struct BuiltNetwork {
  // Among the nodes that the sink has got.
  ValueId output = 0;
  // In PyTorch, a picture is filled up at its right and bottom until its sides are multiples of this, and of
  // what its layers need.
  int multiple = 1;
  Filling filling = Filling::Mirrored;
};

struct Architecture {
  const char* name;
  bool (*detect)(const Weights& weights);
  BuiltNetwork (*build)(Weights& weights, const NodeSink& sink);
};

Architecture compact();
Architecture dat();
Architecture esrgan();
Architecture hat();
Architecture mosr();
Architecture omniSr();
Architecture rcan();
Architecture realPlksr();
Architecture span();
Architecture swinIr();

}  // namespace kakudai::checkpoint
