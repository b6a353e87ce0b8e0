#include "../model_files.h"
#include "graph/readers/ncnn_reader.h"
#include "graph/readers/onnx_reader.h"
#include "model_checks.h"
#include "seeds.h"

using namespace kakudai::testing;

extern "C" int LLVMFuzzerInitialize(int* /*argc*/, char*** /*argv*/) {
  std::vector seeds{unshufflingOnnx().bytes(), resizingOnnx().bytes(), croppingOnnx().bytes(),
                    gatedOnnx().bytes()};
  const NcnnFiles files = gatedNcnn();
  for (const bool float16 : {false, true}) {
    seeds.push_back(kakudai::writeOnnx(kakudai::readNcnn(files.param, files.bin), {.float16 = float16}));
  }
  writeSeeds(seeds);
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  checkReader([&] { return kakudai::readOnnx({data, size}); });
  return 0;
}
