#include "graph/readers/ncnn_reader.h"

#include <doctest/doctest.h>

#include <cmath>

#include "graph/float16.h"
#include "graph/gates.h"
#include "graph/measure.h"
#include "graph/model_error.h"
#include "graph/rewrites/picture_form.h"
#include "model_files.h"

using namespace kakudai;
using namespace kakudai::testing;

namespace {

Graph read(const NcnnFiles& files) { return readNcnn(files.param, files.bin); }

NcnnFiles paddedStack(int depth) {
  return ncnnFiles(std::vector<std::string>(depth, "Convolution c 1 1 x x 0=3 1=3 4=1 6=81"),
                   std::vector(depth, 81));
}

}  // namespace

TEST_CASE("a gated U-net becomes plain nodes") {
  const Graph graph = read(gatedNcnn());
  CHECK(graph.nodes[1] == Node{Convolution{{3, 2, 3, 1, 0, ramp(54), ramp(2)}}, {0}});
  CHECK(graph.nodes[2] == Node{Activation{Activation::Kind::Leaky, {0.1F}}, {1}});
  CHECK(graph.nodes[3] == Node{Convolution{{2, 2, 2, 2, 0, ramp(16), {0, 0}}}, {2}});
  CHECK(graph.nodes[8] == Node{Binary{Binary::Kind::Multiply}, {4, 7}});
  CHECK(graph.nodes[10] == Node{Crop{2, 2, 2, 2}, {2}});
  REQUIRE(findGates(graph).size() == 1);
  CHECK(findGates(graph).front().value == 7);
  CHECK(measure(graph) == Geometry{.scale = 2, .context = 4, .multiple = 2, .gateChannels = 2});
}

TEST_CASE("the layers of community models are read") {
  const Graph graph = read(communityNcnn());
  CHECK(graph.nodes[1] == Node{Constant{ramp(3)}, {}});
  CHECK(graph.nodes[3] == Node{PixelUnshuffle{2}, {2}});
  CHECK(graph.nodes[5] == Node{Activation{Activation::Kind::Leaky, ramp(3)}, {4}});
  CHECK(graph.nodes[9] == Node{Constant{{0.2F}}, {}});
  CHECK(graph.nodes[11] == Node{Binary{Binary::Kind::Add}, {10, 4}});
  CHECK(graph.nodes[14] == Node{Resize{Resize::Kind::Bilinear, 2}, {13}});
  CHECK(graph.nodes[16] == Node{Binary{Binary::Kind::Subtract}, {15, 14}});
  CHECK(graph.nodes[17] == Node{Activation{Activation::Kind::Clip, {}, 0, 1}, {16}});
  CHECK(findGates(graph).empty());
  CHECK(measure(graph) == Geometry{.scale = 2, .context = 4, .margin = 4, .multiple = 2});
}

TEST_CASE("Windows line ends, newer arrays and one channel are read, and dead layers dropped") {
  const Graph graph =
      read(ncnnFiles({"Sigmoid dead 1 1 x d\r", "Convolution c 1 1 x y 0=1 1=1 6=1 9=3 10=0.0,1.0\r"}, {1}));
  CHECK(graph == Graph{{{Input{1}, {}},
                        {Convolution{{1, 1, 1, 1, 0, ramp(1), {0}}}, {0}},
                        {Activation{Activation::Kind::Clip, {}, 0, 1}, {1}}}});
}

TEST_CASE("float16 blocks are padded, denormals are zeroed, and NaN is refused") {
  NcnnFiles files = ncnnFiles({"Convolution c 1 1 x y 0=1 1=1 5=1 6=1"});
  const std::string weights = bytesOf<std::uint16_t>({0x6B47, 0x0130, 0xBE00, 0});
  files.bin = weights + bytesOf<float>({1e-40F});
  CHECK(read(files).nodes[1].operation == Operation{Convolution{{1, 1, 1, 1, 0, {-1.5F}, {0}}}});
  files.bin = weights + bytesOf<float>({NAN});
  CHECK_THROWS_AS(read(files), BadModel);
}

TEST_CASE("every finite float16 survives a round trip") {
  int changed = 0;
  for (std::uint16_t bits = 0; bits < 0x7C00; ++bits) changed += toFloat16(fromFloat16(bits)) != bits ? 1 : 0;
  CHECK(changed == 0);
  CHECK(fromFloat16(1) == 0x1p-24F);
  CHECK(toFloat16(-1.0006F) == 0xBC01);
  CHECK(toFloat16(1e9F) == 0x7BFF);
  CHECK(std::isinf(fromFloat16(0x7C00)));
}

TEST_CASE("tiles are exact up to 40 pixels of context, and blended beyond") {
  CHECK(measure(read(paddedStack(40))) == Geometry{.context = 40, .margin = 40});
  CHECK(measure(read(paddedStack(41))) == Geometry{.context = 16, .margin = 16, .overlap = 16});
}

TEST_CASE("the enlarged input is cropped to the output") {
  Graph graph = read(gatedNcnn());
  const Geometry before = measure(graph);
  graph = adapt(graph, {.addsInput = true});
  CHECK(graph.nodes[graph.nodes.size() - 3] == Node{Crop{4, 4, 4, 4}, {0}});
  CHECK(measure(graph) == before);
}

TEST_CASE("files that are cut short or do not belong together are bad") {
  const NcnnFiles files = gatedNcnn();
  for (size_t length = 0; length < files.bin.size(); length += 7) {
    CHECK_THROWS_AS(readNcnn(files.param, files.bin.substr(0, length)), BadModel);
  }
  for (size_t length = 0; length < files.param.size() - 1; length += 3) {
    CHECK_THROWS_AS(readNcnn(files.param.substr(0, length), files.bin), Error);
  }
  CHECK_THROWS_AS(readNcnn(files.param, files.bin + "more"), BadModel);
  CHECK_THROWS_AS(readNcnn(files.bin, files.param), BadModel);
}

TEST_CASE("what cannot be used is refused with the reason") {
  const auto refuses = [](const NcnnFiles& files, const char* reason) {
    CHECK_THROWS_WITH_AS(read(files), doctest::Contains(reason), Error);
  };
  refuses(ncnnFiles({"LSTM l 1 1 x y"}), "\"LSTM\" layer");
  refuses(ncnnFiles({"ReLU r 1 1 missing y"}), "\"missing\"");
  refuses(ncnnFiles({"ReLU r 2000000000 1 x y"}), "out of range");
  refuses(ncnnFiles({"ReLU r 1 1 x y -23310=2000000000,1"}), "wrong length");
  refuses(ncnnFiles({"Convolution c 1 1 x y 0=3 1=3 6=2000000000"}, {81}), "too many weights");
  refuses(ncnnFiles({"Convolution c 1 1 x y 0=3 1=3 6=-5"}, {81}), "too short");
  refuses(ncnnFiles({"Convolution c 1 1 x y 0=3 1=3 2=2 6=81"}, {81}), "\"Convolution\"");
  refuses(ncnnFiles({"Convolution c 1 1 x y 0=3 1=3 3=0 6=81"}, {81}), "factor");
  refuses(ncnnFiles({"Convolution c 1 1 x y 0=4 1=1 6=12"}, {12}), "not a picture");
  refuses(ncnnFiles({"Convolution c 1 1 x y 0=3 1=2 3=2 6=36"}, {36}), "scale");
  refuses(ncnnFiles({"Interp i 1 1 x y 0=1 1=1.5 2=1.5"}), "factor");
  refuses(ncnnFiles(std::vector<std::string>(2, "Interp i 1 1 x x 0=1 1=16 2=16")), "too far");
  refuses(ncnnFiles(std::vector<std::string>(30, "Concat c 2 1 x x x")), "channels");
  refuses(ncnnFiles({"Pooling p 1 1 x p 0=1 4=1", "Concat c 2 1 x p y"}), "needs a map");
}
