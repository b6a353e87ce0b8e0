// With the core's bindings of values, this makes the module that reads checkpoints.
#include <memory>

#include "bindings/glue.h"
#include "bindings/graph_transfer.h"
#include "graph/readers/checkpoint_reader.h"

namespace kakudai::bindings {
namespace {

using checkpoint::Checkpoint;

std::unique_ptr<Checkpoint> openCheckpoint(const BytesIn& bytes, const val& takeNode) {
  const auto copy = [&](std::int64_t offset, std::int64_t count, char* to) {
    const val part = bytes.call<val>("subarray", static_cast<int>(offset), static_cast<int>(offset + count));
    viewOf(std::span(reinterpret_cast<std::uint8_t*>(to), count)).call<void>("set", part);
  };
  const auto sink = [&](const Node& node) { takeNode(lendNode(node)); };
  return std::make_unique<Checkpoint>(
      checkpoint::readCheckpoint({bytes["length"].as<unsigned>(), copy}, sink));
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
      .function("output", +[](const Checkpoint& read) { return read.output; });
}

}  // namespace kakudai::bindings
