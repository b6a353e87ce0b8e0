#pragma once

#include <variant>
#include <vector>

#include "graph/operators/activation.h"
#include "graph/operators/average_pool.h"
#include "graph/operators/binary.h"
#include "graph/operators/channel_mix.h"
#include "graph/operators/channel_shares.h"
#include "graph/operators/concat.h"
#include "graph/operators/constant.h"
#include "graph/operators/convolution.h"
#include "graph/operators/crop.h"
#include "graph/operators/deconvolution.h"
#include "graph/operators/depthwise_convolution.h"
#include "graph/operators/global_average.h"
#include "graph/operators/grid_shuffle.h"
#include "graph/operators/input.h"
#include "graph/operators/layer_norm.h"
#include "graph/operators/max_pool.h"
#include "graph/operators/offset_sample.h"
#include "graph/operators/pixel_shuffle.h"
#include "graph/operators/pixel_unshuffle.h"
#include "graph/operators/resize.h"
#include "graph/operators/resize_like.h"
#include "graph/operators/spatial_attention.h"
#include "graph/operators/window_attention.h"
#include "graph/operators/window_channel_attention.h"

namespace kakudai {

// A node has one result, named by the node's index in its graph.
using ValueId = int;

template <Operator... Operators>
using AnyOf = std::variant<Operators...>;

using Operation = AnyOf<Input, Constant, Convolution, Deconvolution, DepthwiseConvolution, Activation, Binary,
                        Crop, Concat, PixelShuffle, PixelUnshuffle, Resize, GlobalAverage, AveragePool,
                        LayerNorm, WindowAttention, OffsetSample, SpatialAttention, ChannelShares, ChannelMix,
                        WindowChannelAttention, GridShuffle, MaxPool, ResizeLike>;

struct Node {
  Operation operation;
  std::vector<ValueId> inputs;

  [[nodiscard]] Window window() const {
    return std::visit([](const Operator auto& op) { return op.window(); }, operation);
  }

  bool operator==(const Node&) const = default;
};

// A network as data. Every node comes after its inputs and contributes to the last, which is the output.
struct Graph {
  std::vector<Node> nodes;

  bool operator==(const Graph&) const = default;
};

}  // namespace kakudai
