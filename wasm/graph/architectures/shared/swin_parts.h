#pragma once

#include "graph/architectures/shared/assembler.h"

// What SwinIR, HAT and DAT have in common.
namespace kakudai::checkpoint {

inline std::string swinGroup(int group) { return nth("layers", group) + ".residual_group"; }
inline std::string swinBlock(int group, int block) { return nth(swinGroup(group) + ".blocks", block); }

// The side of the windows, from the first block's table of position biases.
int swinWindowSide(const Weights& weights);

inline ValueId swinNorm(Assembler& net, const std::string& layer, ValueId x) {
  constexpr float kEpsilon = 1e-5F;
  return net.layerNorm(layer, kEpsilon, x);
}

// A layer's `relative_position_bias_table`, with the number of heads that it shows. The depth is left open.
SpatialAttention withBiasTable(Weights& weights, const std::string& layer, int side);

// The linear layer `qkv`, the attention, and the linear layer `proj`.
ValueId attendBetweenLinears(Assembler& net, const std::string& layer, SpatialAttention attention, ValueId x);

// A block's attention. Every second block moves its windows by half their side.
ValueId swinAttention(Assembler& net, int group, int block, ValueId x);

// A block's second half: `norm2`, `mlp` and their residual sum.
ValueId swinPerceptron(Assembler& net, const std::string& block, ValueId x);

// Adds a colour picture's usual mean, times `sign`. It is in no tensor.
ValueId shiftByMean(Assembler& net, float sign, ValueId x);

// One convolution, or three that narrow the map in between, or none.
ValueId closeGroup(Assembler& net, const std::string& layer, ValueId x);

// `conv_first`, groups of what `blocks` builds, and the convolutions and residual sums around them.
ValueId swinBody(Assembler& net, const std::string& first, ValueId (*blocks)(Assembler&, int group, ValueId),
                 ValueId x);

// `conv_before_upsample`, and then each convolution and pixel shuffle of `upsample`.
ValueId shuffleFeatures(Assembler& net, ValueId x);

}  // namespace kakudai::checkpoint
