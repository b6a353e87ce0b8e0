#pragma once

#include "graph/builder.h"

// Layers that regroup or normalise channels. They have no operator of their own, and are made of others.
namespace kakudai {

// A filter that gives only these of its outputs, in this order.
Filter pickOutputs(const Filter& all, const std::vector<int>& outputs);

// These channels of a value, in this order. Those of a convolution's result cost nothing extra, because its
// weights are picked.
ValueId pickChannels(GraphBuilder& builder, ValueId value, const std::vector<int>& channels);
ValueId sliceChannels(GraphBuilder& builder, ValueId value, int first, int count, int step = 1);
// Each channel so many times in a row.
ValueId repeatChannels(GraphBuilder& builder, ValueId value, int repeats);

// Gives each pixel's mean over so many channels, as one channel.
Convolution meanOfChannels(int channels);

// y = (x - mean) / sqrt(variance + epsilon) * gamma + beta, with the mean and variance of each group of
// channels over the whole picture.
struct GroupNorm {
  int groups = 1;
  // For each channel, or for each group.
  std::vector<float> gamma;
  std::vector<float> beta;
  float epsilon = 0;
};

// The means and variances derive from global averages, so a job freezes them as it does gates.
ValueId addGroupNorm(GraphBuilder& builder, ValueId value, const GroupNorm& norm);

}  // namespace kakudai
