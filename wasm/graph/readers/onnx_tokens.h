#pragma once

#include <array>
#include <map>
#include <optional>
#include <string_view>

#include "graph/builder.h"
#include "graph/readers/onnx_attention.h"

namespace kakudai::onnx {

// Follows the parts of a file that keep channels last, as transformers do. Rolling a map and cutting it into
// windows add no node: they only change how the file sees a value. Whatever does not fit is refused.
class TokenReader {
 public:
  TokenReader(Constants& constants, GraphBuilder& builder)
      : constants_(constants), builder_(builder), attention_(constants) {}

  [[nodiscard]] bool holds(std::string_view name) const;
  [[nodiscard]] const Dims& dimsOf(std::string_view name) const;
  // The value, if the file has it as a whole map with its channels last.
  [[nodiscard]] std::optional<ValueId> mapNamed(std::string_view name) const;

  // The file has put this value's channels last.
  void enter(std::string_view name, ValueId value);
  // Takes an operator on what it holds. Gives the value where that puts the channels first again.
  std::optional<ValueId> follow(const NodeProto& op);

 private:
  // Part of a map's rows or columns, which is only good for rolling it.
  struct Piece {
    Tokens source;
    Cut cut;
    Dims dims;
  };

  [[nodiscard]] const Tokens& tokens(const NodeProto& op, size_t index) const;
  [[nodiscard]] Dims mapDims(ValueId value) const;
  // The input of an operator that works along the last axis, which must be the channels.
  [[nodiscard]] const Tokens& channelsLast(const NodeProto& op, size_t index) const;
  [[nodiscard]] Tokens with(Tokens like, ValueId value) const;

  Tokens translate(const NodeProto& op);
  void slice(const NodeProto& op);
  [[nodiscard]] Tokens roll(const NodeProto& op) const;
  [[nodiscard]] Tokens regroup(const NodeProto& op) const;
  Tokens binary(const NodeProto& op, Binary::Kind kind);
  Tokens normalise(const NodeProto& op);

  Constants& constants_;
  GraphBuilder& builder_;
  AttentionReader attention_;
  std::map<std::string_view, Tokens> tokens_;
  std::map<std::string_view, Piece> pieces_;
};

}  // namespace kakudai::onnx
