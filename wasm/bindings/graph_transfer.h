#pragma once

#include <string>
#include <utility>

#include "bindings/glue.h"
#include "graph/node_bytes.h"

// A graph passes between the core and a module a node at a time.
namespace kakudai::bindings {

// The view lasts until the next call. Copies would pile up to the network's size before they are collected.
inline BytesIn lendNode(Node node) {
  static std::string bytes;
  bytes = toBytes(std::move(node));
  return BytesIn(viewOf(ByteView(reinterpret_cast<const std::uint8_t*>(bytes.data()), bytes.size())));
}

// The graph is not checked again, as its sender has built it.
struct GraphReceiver {
  Graph graph;

  void add(const BytesIn& node) { graph.nodes.push_back(nodeFromBytes(asText(copyIn(node)))); }
};

}  // namespace kakudai::bindings
