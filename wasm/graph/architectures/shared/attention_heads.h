#pragma once

#include "graph/architectures/shared/assembler.h"

namespace kakudai::checkpoint {

// Back ends want each head in whole vectors. Channels of zeros make it so, and change no result.
class HeadLayout {
 public:
  HeadLayout(int channels, int heads);

  [[nodiscard]] int paddedDepth() const { return roundUp(depth_, SpatialAttention::kDepthMultiple); }
  [[nodiscard]] Filter padOutputs(Filter filter) const;
  [[nodiscard]] Filter padInputs(Filter filter) const;
  // Pads a filter that gives queries, keys and values, and scales its queries as SpatialAttention wants them.
  [[nodiscard]] Filter forAttention(Filter filter) const;
  [[nodiscard]] ChannelHeads acrossChannels(int side, std::vector<float> temperatures) const {
    return {paddedDepth(), depth_, side, std::move(temperatures)};
  }

 private:
  [[nodiscard]] int padded(int channels) const;

  int depth_;
};

}  // namespace kakudai::checkpoint
