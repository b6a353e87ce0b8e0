#pragma once

#include <optional>
#include <vector>

#include "graph/graph.h"

namespace kakudai {

// A stored value as a step reads it: through a crop, and times a factor for each channel.
struct Operand {
  ValueId value = 0;
  Crop crop;
  std::optional<ValueId> channelScale;
};

// The linear layers around a GELU or an attention. The wide maps between them are never stored.
struct Linears {
  ValueId before = 0;
  ValueId after = 0;
};

constexpr int kMostJoinedInputs = 8;

// One or more nodes that run as a single pass over memory. A convolution is fused with the constant factor or
// pixel shuffle, the activation and the residual sum that follow it. If it reads a Concat, it reads that
// one's inputs in place, and they are its `inputs`.
struct Step {
  ValueId node = 0;    // whose operation it runs
  ValueId result = 0;  // the last node that it covers
  std::vector<Operand> inputs;
  std::optional<ValueId> activation;  // a leaky one
  std::optional<Operand> residual;
  bool residualFirst = false;  // added before the activation
  std::optional<Linears> linears;
  std::optional<ValueId> factors;  // a Constant that the convolution's outputs are multiplied by
  int shuffle = 1;                 // the pixel shuffle's factor
  Window window;                   // of the operation and the shuffle together

  // The stored values that it reads.
  [[nodiscard]] std::vector<ValueId> reads() const;
};

struct FusedGraph {
  std::vector<Step> steps;  // in running order, from the input's
  Operand output;
};

// A crop never becomes a step. Nor does a multiplication by a factor for each channel, where it feeds a
// residual sum or a convolution that `takesChannelScale`. Any other node that matches no fusion is a step of
// its own.
FusedGraph fuse(const Graph& graph);

// Whether an operation is a convolution that reads each input pixel about once, and so can scale it for free.
bool takesChannelScale(const Operation& operation);

}  // namespace kakudai
