#pragma once

#include <array>
#include <map>
#include <string_view>

#include "graph/readers/onnx_constants.h"
#include "graph/readers/onnx_view.h"

namespace kakudai::onnx {

// Follows how DySample makes a GridSample's grid from its offsets. It adds each pixel's position, scales the
// sums to run from -1 to 1, shuffles them to the larger size, and moves x and y to the last axis. None of
// that adds a node, as an OffsetSample takes the offsets themselves. Any other grid is refused.
class GridReader {
 public:
  GridReader(Constants& constants, GraphBuilder& builder) : constants_(constants), builder_(builder) {}

  [[nodiscard]] bool holds(std::string_view name) const { return grids_.contains(name); }
  [[nodiscard]] const Dims& dimsOf(std::string_view name) const { return grids_.at(name).dims; }

  // Takes the Add of the positions.
  void enter(const NodeProto& op, const View& offsets);
  void follow(const NodeProto& op);
  // Takes the GridSample.
  View sample(const NodeProto& op, const View& source);

 private:
  // For x and for y, its numbers are (position + offset) * scale + shift.
  struct Grid {
    ValueId offsets = 0;
    Dims dims;
    std::array<float, 2> scale{1, 1};
    std::array<float, 2> shift{};
    int factor = 0;  // of the shuffle, once that is done
    bool hasPointsLast = false;
  };

  void rescale(const NodeProto& op, Binary::Kind kind, Grid& grid);

  Constants& constants_;
  GraphBuilder& builder_;
  std::map<std::string_view, Grid> grids_;
};

}  // namespace kakudai::onnx
