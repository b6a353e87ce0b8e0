#pragma once

#include "graph/builder.h"
#include "graph/readers/onnx_file.h"
#include "graph/readers/pending_pad.h"

namespace kakudai::onnx {

// A value of the graph, as the file sees it: the same numbers in the same order, perhaps reshaped.
struct View {
  ValueId value = 0;
  Dims dims;
  PendingPad pad;  // which the dims include
};

}  // namespace kakudai::onnx
