#include <doctest/doctest.h>

#include "graph/gates.h"
#include "graph/model_error.h"
#include "graph/readers/ncnn_reader.h"
#include "graph/readers/onnx_description.h"
#include "graph/readers/onnx_reader.h"
#include "graph/writer/onnx_writer.h"
#include "model_files.h"

using namespace kakudai;
using namespace kakudai::testing;

namespace {

Graph chain(const std::vector<Operation>& operations) {
  Graph graph{{{Input{3}, {}}}};
  for (const Operation& operation : operations) {
    graph.nodes.push_back({operation, {static_cast<ValueId>(graph.nodes.size()) - 1}});
  }
  return graph;
}

Graph gatedGraph() {
  const NcnnFiles files = gatedNcnn();
  return readNcnn(files.param, files.bin);
}

void refuses(const OnnxFile& file, const char* reason) {
  CHECK_THROWS_WITH_AS(readOnnx(file.bytes()), doctest::Contains(reason), UnsupportedModel);
}

}  // namespace

TEST_CASE("a written graph reads back the same") {
  const Graph activations =
      chain({Activation{Activation::Kind::Leaky, ramp(3)}, Activation{Activation::Kind::Swish, {}},
             Activation{Activation::Kind::Tanh, {}}, Activation{Activation::Kind::Clip, {}, -1, 2},
             Resize{Resize::Kind::Nearest, 2}, Resize{Resize::Kind::Bilinear, 3}});
  for (const Graph& graph : {gatedGraph(), activations}) {
    CHECK(readOnnx(writeOnnx(graph, {})) == graph);
    // These weights are exact in float16.
    CHECK(readOnnx(writeOnnx(graph, {.float16 = true})) == graph);
  }
}

TEST_CASE("frozen gates are an input, and what computed them is gone") {
  const std::string frozen = writeOnnx(gatedGraph(), {.frozenGates = true});
  CHECK(frozen.find("GlobalAveragePool") == std::string::npos);
  CHECK_THROWS_WITH(describeOnnx(frozen), doctest::Contains("2 inputs"));
}

TEST_CASE("a file's input and output are described") {
  const OnnxDescription open = describeOnnx(writeOnnx(gatedGraph(), {}));
  CHECK(open.input == "input");
  CHECK(open.output == "output");
  CHECK(open.heightName == "height");
  CHECK(open.height == 0);
  const OnnxDescription fixed = describeOnnx(OnnxFile({-1, 1, 48, 64}).bytes());
  CHECK(std::vector{fixed.channels, fixed.height, fixed.width} == std::vector{1, 48, 64});
}

TEST_CASE("PyTorch's shape arithmetic folds away") {
  CHECK(readOnnx(unshufflingOnnx().bytes()) == chain({PixelUnshuffle{2}, PixelShuffle{2}}));
  CHECK(readOnnx(resizingOnnx().bytes()) == chain({Resize{Resize::Kind::Bicubic, 2}}));
  CHECK(readOnnx(croppingOnnx().bytes()) == chain({Crop{2, 2, 2, 2}}));
}

TEST_CASE("normalisation, Swish and a fully connected gate are read") {
  const Graph graph = readOnnx(gatedOnnx().bytes());
  CHECK(std::get<Constant>(graph.nodes[1].operation).values[0] == doctest::Approx(0.125).epsilon(1e-3));
  CHECK(graph.nodes[5] == Node{Activation{Activation::Kind::Swish, {}}, {4}});
  CHECK(std::get<Convolution>(graph.nodes[7].operation).weights[1] == 4.0F / 64);
  CHECK(findGates(graph).size() == 1);
}

TEST_CASE("a list of values is for the channels only in the oldest opsets") {
  const auto biased = [](int opset) {
    return OnnxFile({1, 3, 0, 0}, opset).weights("b", {3}).node("y Add x b", {{"axis", {1}}});
  };
  CHECK(readOnnx(biased(6).bytes()).nodes[1] == Node{Constant{ramp(3)}, {}});
  refuses(biased(7), "\"Add\"");
}

TEST_CASE("a slice to a set position is a crop only where the size is fixed") {
  const auto sliced = [](int side) {
    OnnxFile file({1, 3, side, side});
    return file.integers("s", {2, 2}).integers("e", {62, 62}).integers("a", {2, 3}).node("y Slice x s e a");
  };
  CHECK(readOnnx(sliced(64).bytes()) == chain({Crop{2, 2, 2, 2}}));
  CHECK_THROWS_AS(readOnnx(sliced(0).bytes()), UnsupportedModel);
}

TEST_CASE("near misses are left to another runtime, never misread") {
  refuses(OnnxFile().node("y Softmax x"), "\"Softmax\"");
  refuses(OnnxFile().weights("w", {3, 3, 3, 3}).node("y Conv x w", {{"dilations", {2, 2}}}), "\"Conv\"");
  refuses(OnnxFile().weights("w", {3, 3, 3, 3}).node("y Conv x w", {{"pads", {0, 0, 2, 2}}}), "\"Conv\"");
  refuses(OnnxFile()
              .weights("w", {12, 3, 1, 1})
              .node("c Conv x w")
              .node("y DepthToSpace c", {{"blocksize", {2}}}),
          "\"DepthToSpace\"");
  refuses(OnnxFile().integers("s", {1, 1, 2, 2}).node("y Upsample x s", {{"mode", {}, "linear"}}),
          "\"Upsample\"");
  refuses(OnnxFile().integers("p", {0, 0, 1, 1, 0, 0, 1, 1}).node("y Pad x p"), "not a picture");
  refuses(OnnxFile({1, 64, 64, 5}), "64 channels");
}

TEST_CASE("a small file cannot ask for much memory") {
  refuses(OnnxFile({1, 3, 100000, 100000}), "larger than");
  refuses(OnnxFile().integers("s", {100000, 100000}).node("c ConstantOfShape s"), "size");
  refuses(OnnxFile().tensor("w", onnx::ElementType::Float, {1LL << 40, 1LL << 40}, "").node("y Conv x w"),
          "size");
  refuses(OnnxFile().integers("s", {60'000'000}).node("c ConstantOfShape s"), "ConstantOfShape");
  refuses(OnnxFile().integers("s", {900'000}).node("c ConstantOfShape s").node("d Floor c"), "too many");
  OnnxFile doubling;
  doubling.weights("c", {1});
  for (int step = 0; step < 40; ++step) doubling.node("c Concat c c");
  CHECK_THROWS_AS(readOnnx(doubling.bytes()), UnsupportedModel);
}

TEST_CASE("a file that is cut short or is something else is bad") {
  const std::string bytes = gatedOnnx().bytes();
  for (size_t length = 0; length < bytes.size(); length += 5)
    CHECK_THROWS_AS(readOnnx(bytes.substr(0, length)), BadModel);
  CHECK_THROWS_AS(readOnnx("<!doctype html>"), BadModel);
  CHECK_THROWS_AS(
      readOnnx(
          OnnxFile().tensor("w", onnx::ElementType::Float, {3, 3, 3, 3}, "four").node("y Conv x w").bytes()),
      BadModel);
}
