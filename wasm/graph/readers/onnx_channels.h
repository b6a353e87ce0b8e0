#pragma once

#include "graph/readers/onnx_constants.h"
#include "graph/readers/onnx_view.h"

namespace kakudai::onnx {

// Translates the operators that part, repeat, replace or normalise a map's channels, as PyTorch exports them.
class ChannelReader {
 public:
  ChannelReader(Constants& constants, GraphBuilder& builder) : constants_(constants), builder_(builder) {}

  // One value for each of the operator's outputs.
  std::vector<ValueId> split(const NodeProto& op, ValueId map);
  // The Tile or Expand of `repeat_interleave`, or one that changes nothing.
  View repeat(const NodeProto& op, const View& input);
  // The ScatterND of `map[:, first:end] = part`.
  View replace(const NodeProto& op, const View& map, const View& part);
  // A GroupNormalization, or an InstanceNormalization of a map that is reshaped to its groups.
  View normalise(const NodeProto& op, const View& input);

 private:
  // Whether the last two dimensions are the map's rows and columns.
  [[nodiscard]] bool endsInPlane(const View& view) const;

  Constants& constants_;
  GraphBuilder& builder_;
};

}  // namespace kakudai::onnx
