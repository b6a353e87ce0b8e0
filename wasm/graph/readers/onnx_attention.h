#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string_view>

#include "graph/builder.h"
#include "graph/readers/onnx_constants.h"

namespace kakudai::onnx {

// A value of the graph as the file sees it with channels last.
struct Tokens {
  ValueId value = 0;
  Dims dims;
  // The file's first row and column are these of the map, and the ones before them come last.
  std::array<int, 2> roll{};
  // Pixels come window by window, and not row by row.
  bool windowed = false;

  bool operator==(const Tokens&) const = default;
};

// Whether it is a Transpose into this order.
bool permutes(const NodeProto& op, const std::vector<float>& order);

// Follows attention from the splitting of its heads to their joining, and makes one node of it. It goes by
// what each operator does to which tensor, so names and the order of independent nodes do not matter.
class AttentionReader {
 public:
  explicit AttentionReader(Constants& constants) : constants_(constants) {}

  [[nodiscard]] bool holds(std::string_view name) const { return parts_.contains(name); }
  [[nodiscard]] const Dims& dimsOf(std::string_view name) const { return parts_.at(name).dims; }

  // `op` transposes [window][token][3][head][depth] to [3][window][head][token][depth].
  void enter(const NodeProto& op, const Tokens& source, const Shape& shape);
  // Takes an operator on what it holds. Gives the result where that joins the heads.
  std::optional<Tokens> follow(const NodeProto& op, GraphBuilder& builder);

 private:
  enum class Role : std::uint8_t { All, Queries, Keys, Values, TurnedKeys, Scores, Weights, Mixed };

  struct Part {
    Role role = Role::All;
    Dims dims;
    Tokens source;
    int windowsDown = 0;
    int windowsAcross = 0;
    WindowAttention layer;  // as far as it is known
  };

  [[nodiscard]] const Part& part(const NodeProto& op, size_t index, Role role) const;
  Part next(const NodeProto& op);
  [[nodiscard]] Part multiply(const NodeProto& op) const;
  Part addToScores(const NodeProto& op);

  Constants& constants_;
  std::map<std::string_view, Part> parts_;
};

}  // namespace kakudai::onnx
