#pragma once

#include <optional>
#include <vector>

#include "graph/graph.h"

namespace kakudai {

// A stored value as a step reads it: through a crop, and times a factor for each channel.
struct Operand {
  ValueId value = 0;
  Crop crop;
  std::optional<ValueId> gain;
};

// The linear layers around a GELU or an attention. The wide maps between them are never stored.
struct Linears {
  ValueId before = 0;
  ValueId after = 0;
};

constexpr int kMostJoinedInputs = 8;

// One pass over memory. A convolution takes in the constant factor or pixel shuffle, the activation and the
// sum that follow it. Where it reads a Concat, that is never made: its `inputs` are the parts, in order.
struct Step {
  ValueId node = 0;    // whose operation it runs
  ValueId result = 0;  // the last node that it covers
  std::vector<Operand> inputs;
  std::optional<ValueId> activation;  // a leaky one
  std::optional<Operand> residual;
  bool residualFirst = false;  // added before the activation
  std::optional<Linears> linears;
  std::optional<ValueId> factors;  // a Constant
  int shuffle = 1;                 // its factor
  Window window;                   // of the operation and the shuffle together

  // The stored values that it reads.
  [[nodiscard]] std::vector<ValueId> reads() const;
};

struct FusedGraph {
  std::vector<Step> steps;  // in running order, from the input's
  Operand output;
};

// Crops never become steps. Gates do not where they feed residual sums or convolutions that take a gain.
// Any other node that matches no fusion is a step of its own.
FusedGraph fuse(const Graph& graph);

// Whether an operation is a convolution that reads each input pixel about once, and so can scale it for free.
bool takesGain(const Operation& operation);

}  // namespace kakudai
