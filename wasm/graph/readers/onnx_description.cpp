#include "graph/readers/onnx_description.h"

#include <algorithm>
#include <set>
#include <vector>

#include "graph/model_error.h"
#include "graph/readers/onnx_file.h"

namespace kakudai {
namespace {

using namespace onnx;

constexpr int deepestBranch = 8;
// At 4 bytes and a hundred channels, a map of this side fills WebAssembly's memory.
constexpr int largestFixedSide = 2048;

// ONNX Runtime cannot be interrupted, so nothing that may never end gets to it.
void requireNoLoops(Message body, int depth) {
  if (depth > deepestBranch) throw UnsupportedModel("its branches are nested too deeply");
  for (const Message step : body.messages(graph::node)) {
    const std::string_view type = step.text(node::type);
    const std::vector<Message> attributes = step.messages(node::attribute);
    for (const Message item : attributes) {
      for (const Message branch : item.messages(attribute::graph)) {
        if (type != "If")
          throw UnsupportedModel("it has a loop (" + printable(type) + "), which might never end");
        requireNoLoops(branch, depth + 1);
      }
    }
  }
}

// Old exports list their weights among the inputs too.
Message findInput(Message body) {
  std::set<std::string_view> weights;
  for (const Message stored : body.messages(graph::initializer)) {
    if (!stored.messages(tensor::external).empty()) {
      throw UnsupportedModel("its weights are in another file; export it as a single file");
    }
    weights.insert(stored.text(tensor::name));
  }
  std::vector<Message> inputs = body.messages(graph::input);
  std::erase_if(inputs, [&](Message input) { return weights.contains(input.text(port::name)); });
  if (inputs.size() != 1) {
    throw UnsupportedModel("it takes " + std::to_string(inputs.size()) + " inputs, not one picture");
  }
  return inputs.front();
}

// 0 for an open dimension, which some exporters write as -1.
int fixedSize(Message dim) {
  const std::int64_t size = dim.integer(port::dimValue);
  if (size > largestFixedSide) {
    throw UnsupportedModel("its fixed input is larger than " + std::to_string(largestFixedSide) +
                           " pixels a side");
  }
  return size > 0 ? static_cast<int>(size) : 0;
}

bool mayBeChannels(Message dim) { return fixedSize(dim) == 1 || fixedSize(dim) == 3 || fixedSize(dim) == 4; }

void describeDims(std::vector<Message> dims, OnnxDescription& description) {
  if (dims.size() != 4) throw UnsupportedModel("its input is not shaped [1, channels, height, width]");
  if (fixedSize(dims[0]) > 1) throw UnsupportedModel("it takes only batches of several pictures");
  description.channelsLast = mayBeChannels(dims[3]) && !mayBeChannels(dims[1]);
  if (description.channelsLast) std::rotate(dims.begin() + 1, dims.begin() + 3, dims.end());
  description.channels = fixedSize(dims[1]);
  description.height = fixedSize(dims[2]);
  description.width = fixedSize(dims[3]);
  description.batchName = dims[0].text(port::dimName);
  description.heightName = dims[2].text(port::dimName);
  description.widthName = dims[3].text(port::dimName);
  if (description.channels == 0 || mayBeChannels(dims[1])) return;
  throw UnsupportedModel("it takes " + std::to_string(description.channels) + " channels, not 1, 3 or 4");
}

}  // namespace

OnnxDescription describeOnnx(std::string_view bytes) {
  const Message file(bytes);
  const std::vector<Message> bodies = file.messages(model::graph);
  if (bodies.size() != 1) throw BadModel("it is not an ONNX file");
  if (!file.messages(model::function).empty()) {
    throw UnsupportedModel("it defines functions of its own; export it with them inlined");
  }
  const Message body = bodies.front();
  requireNoLoops(body, 0);
  const std::vector<Message> outputs = body.messages(graph::output);
  if (outputs.empty()) throw BadModel("it has no output");

  const Message input = findInput(body);
  const Message type = input.message(port::type).message(port::tensorType);
  const auto elements = static_cast<double>(type.integer(port::elementType));
  OnnxDescription description;
  description.input = input.text(port::name);
  description.output = outputs.front().text(port::name);
  description.float16 = isType(elements, ElementType::Float16);
  if (!description.float16 && !isType(elements, ElementType::Float)) {
    throw UnsupportedModel("its input is neither float32 nor float16");
  }
  const std::vector<Message> dims = type.message(port::shape).messages(port::dim);
  if (!dims.empty()) describeDims(dims, description);
  return description;
}

}  // namespace kakudai
