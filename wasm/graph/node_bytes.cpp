#include "graph/node_bytes.h"

#include <cstring>
#include <stdexcept>
#include <type_traits>

namespace kakudai {
namespace {

// Calls `visit` with each of an operator's parameters. One without lists is copied whole.
template <Operator Op, class Visit>
void forEachParameter(Op& op, Visit& visit) {
  if constexpr (std::is_trivially_copyable_v<Op>) {
    visit(op);
  } else if constexpr (std::is_base_of_v<Filter, Op>) {
    visit(op.inputs, op.outputs, op.kernel, op.stride, op.pad, op.padding);
  } else if constexpr (std::is_same_v<Op, Activation>) {
    visit(op.kind, op.low, op.high);
  } else if constexpr (std::is_same_v<Op, LayerNorm>) {
    visit(op.epsilon);
  } else if constexpr (std::is_same_v<Op, WindowAttention>) {
    visit(op.heads, op.depth, op.shifted, op.scale);
  } else if constexpr (std::is_same_v<Op, SpatialAttention>) {
    visit(op.heads, op.depth, op.down, op.across, op.overlap);
  } else if constexpr (std::is_base_of_v<ChannelHeads, Op>) {
    visit(op.depth, op.keys, op.side);
  } else {
    static_assert(std::is_same_v<Op, Constant>, "List this operator's parameters here.");
  }
  for (std::vector<float>* numbers : op.numbers()) visit.list(*numbers);
}

struct NodeWriter {
  std::string bytes;

  void operator()(const auto&... values) { (put(&values, sizeof values), ...); }

  template <class Number>
  void list(const std::vector<Number>& numbers) {
    (*this)(numbers.size());
    put(numbers.data(), numbers.size() * sizeof(Number));
  }

  void put(const void* from, std::size_t count) {
    if (count > 0) bytes.append(static_cast<const char*>(from), count);
  }
};

struct NodeReader {
  std::string_view bytes;

  void operator()(auto&... values) { (take(&values, sizeof values), ...); }

  template <class Number>
  void list(std::vector<Number>& numbers) {
    std::size_t count = 0;
    (*this)(count);
    numbers.resize(count);
    take(numbers.data(), count * sizeof(Number));
  }

  void take(void* to, std::size_t count) {
    if (count > bytes.size()) throw std::invalid_argument("The node is from another build.");
    if (count > 0) std::memcpy(to, bytes.data(), count);
    bytes.remove_prefix(count);
  }
};

template <std::size_t... kIndices>
Operation emptyOperation(std::size_t index, std::index_sequence<kIndices...> /*all*/) {
  Operation operation;
  ((index == kIndices ? void(operation = Operation(std::in_place_index<kIndices>)) : void()), ...);
  return operation;
}

}  // namespace

std::string toBytes(Node node) {
  NodeWriter writer;
  writer(node.operation.index());
  writer.list(node.inputs);
  std::visit([&](auto& op) { forEachParameter(op, writer); }, node.operation);
  return std::move(writer.bytes);
}

Node nodeFromBytes(std::string_view bytes) {
  NodeReader reader{bytes};
  std::size_t index = 0;
  reader(index);
  Node node{emptyOperation(index, std::make_index_sequence<std::variant_size_v<Operation>>()), {}};
  reader.list(node.inputs);
  std::visit([&](auto& op) { forEachParameter(op, reader); }, node.operation);
  return node;
}

}  // namespace kakudai
