// With the core's bindings of values, this makes the module that reads checkpoints.
#include <memory>

#include "bindings/glue.h"
#include "graph/node_bytes.h"
#include "graph/readers/checkpoint_reader.h"

namespace kakudai::bindings {
namespace {

using checkpoint::Checkpoint;

std::unique_ptr<Checkpoint> openCheckpoint(const BytesIn& bytes) {
  const auto copy = [&](std::int64_t offset, std::int64_t count, char* to) {
    const val part = bytes.call<val>("subarray", static_cast<int>(offset), static_cast<int>(offset + count));
    viewOf(std::span(reinterpret_cast<std::uint8_t*>(to), count)).call<void>("set", part);
  };
  return std::make_unique<Checkpoint>(checkpoint::readCheckpoint({bytes["length"].as<unsigned>(), copy}));
}

// The view lasts until the next call. Copies would pile up to the file's size before they are collected.
BytesIn takeNode(Checkpoint& read, int index) {
  static std::string bytes;
  bytes = toBytes(std::move(read.graph.nodes.at(index)));
  return BytesIn(viewOf(ByteView(reinterpret_cast<const std::uint8_t*>(bytes.data()), bytes.size())));
}

}  // namespace

EMSCRIPTEN_BINDINGS(checkpoint) {
  class_<Checkpoint>("Checkpoint")
      .constructor(&openCheckpoint)
      .function(
          "architecture", +[](const Checkpoint& read) { return read.architecture; })
      .function(
          "multiple", +[](const Checkpoint& read) { return read.multiple; })
      .function(
          "filling", +[](const Checkpoint& read) { return std::string(nameOf(read.filling)); })
      .function(
          "nodeCount", +[](const Checkpoint& read) { return read.graph.nodes.size(); })
      .function("takeNode(index)", &takeNode);
}

}  // namespace kakudai::bindings
