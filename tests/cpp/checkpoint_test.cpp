#include <doctest/doctest.h>

#include "checkpoint_files.h"
#include "graph/measure.h"
#include "graph/model_error.h"
#include "graph/node_bytes.h"
#include "sketch.h"

using namespace kakudai;
using namespace kakudai::testing;

namespace {

Graph read(const std::string& bytes) { return graphOf(fileOf(bytes)); }

const Graph& expected() {
  static const Graph graph = read(safetensorsFile(smallCompact()));
  return graph;
}

std::vector<std::string> inEachContainer(const SavedTensors& tensors) {
  std::vector<std::string> files = pytorchFiles(tensors);
  files.push_back(safetensorsFile(tensors));
  return files;
}

}  // namespace

TEST_CASE("all three containers give the same network") {
  CHECK(measure(expected()).scale == 2);
  CHECK(std::get<Convolution>(expected().nodes[1].operation).weights == smallCompact()[0].storage);
  for (const std::string& file : pytorchFiles(smallCompact())) CHECK(read(file) == expected());
}

TEST_CASE("a tensor may be a view with an offset and strides") {
  SavedTensors tensors = smallCompact();
  const std::vector<float> plain = tensors[0].storage;
  tensors[0].storage.assign(5 + 18, 9);
  for (int index = 0; index < 18; ++index) tensors[0].storage[5 + index % 9 * 2 + index / 9] = plain[index];
  tensors[0].offset = 5;
  tensors[0].strides = {1, 1, 6, 2};
  for (const std::string& file : pytorchFiles(tensors)) CHECK(read(file) == expected());
}

TEST_CASE("a view that leaves its storage, or repeats it, is damage") {
  for (const auto& [offset, strides] : std::vector<std::pair<int, std::vector<int>>>{
           {1, {}}, {-1, {}}, {0, {9, 9, 3, 2}}, {0, {0, 0, 0, 0}}, {0, {1}}, {0, {INT32_MAX, 1, 1, 1}}}) {
    SavedTensors tensors = smallCompact();
    tensors[0].offset = offset;
    tensors[0].strides = strides;
    for (const std::string& file : pytorchFiles(tensors)) CHECK_THROWS_AS(read(file), BadModel);
  }
}

TEST_CASE("the weights are found among other objects, which stay opaque") {
  SavedTensors tensors = smallCompact();
  for (SavedTensor& tensor : tensors) tensor.name = "module." + tensor.name;
  const std::string call = "cbuiltins\nprint\n" + pickledText("hello") + "\x85R";
  const std::string instance = "cargparse\nNamespace\n)\x81}b";
  const std::string circle =
      "]q\x07h\x07"
      "a";
  const std::string state = "}(" + pickledText("hook") + call + pickledText("options") + instance +
                            pickledText("circle") + circle + pickledText("params") + "}" +
                            pickledText("params_ema") + pickledState(tensors) + "u";
  CHECK(read(zippedFile(tensors, state)) == expected());
  CHECK(read(legacyFile(tensors, state)) == expected());
  CHECK_THROWS_WITH_AS(read(zippedFile({}, call)), doctest::Contains("state_dict"), UnsupportedModel);
}

TEST_CASE("a file that is cut short anywhere is damaged") {
  for (const std::string& file : inEachContainer(smallCompact())) {
    for (std::size_t length = 0; length < file.size(); length += 3)
      CHECK_THROWS_AS(read(file.substr(0, length)), BadModel);
  }
}

TEST_CASE("a network with a tensor too many or too few is not run as its family") {
  SavedTensors tensors = smallCompact();
  tensors.push_back(countingTensor("norm.weight", {2}));
  CHECK_THROWS_WITH_AS(read(safetensorsFile(tensors)), doctest::Contains("norm.weight"), UnsupportedModel);
  tensors.resize(3);
  CHECK_THROWS_WITH_AS(read(safetensorsFile(tensors)), doctest::Contains("body.2.weight"), UnsupportedModel);
}

TEST_CASE("a file above the limit is refused before any of it is read") {
  CHECK_THROWS_WITH_AS(checkpoint::File(checkpoint::kLargestFile + 1, {}), doctest::Contains("500 MB"),
                       UnsupportedModel);
}

TEST_CASE("nodes come through their bytes unchanged") {
  Dice dice(1);
  Sketch sketch(4);
  Filter mirrored = dice.filter(4, 4, 3, 2, 1);
  mirrored.padding = Padding::Reflect;
  sketch.then(Convolution{mirrored});
  sketch.then(LayerNorm{dice.numbers(4), dice.numbers(4), 0.5F});
  sketch.then(Activation{Activation::Kind::Clip, {}, -1, 2});
  sketch.add(Constant{{1, 2}}, {});
  for (const int variant : {1, 5}) sketch.then(dice.attention(variant));
  sketch.offsetSample(dice, 4, {3, 2}, 1);
  for (const Graph& graph : {sketch.graph, smallSwin(dice), smallUnet(dice), expected()}) {
    for (const Node& node : graph.nodes) CHECK(nodeFromBytes(toBytes(node)) == node);
  }
}
