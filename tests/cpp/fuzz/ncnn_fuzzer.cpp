// An input is a .param, a zero byte, and a .bin.
#include <algorithm>

#include "../model_files.h"
#include "graph/readers/ncnn_reader.h"
#include "model_checks.h"
#include "seeds.h"

using namespace kakudai::testing;

extern "C" int LLVMFuzzerInitialize(int* /*argc*/, char*** /*argv*/) {
  const NcnnFiles weightless =
      ncnnFiles({"Interp i 1 1 x i 0=3 1=2 2=2", "Reorg u 1 1 i u 0=2", "Concat c 2 1 x x c",
                 "Crop k 1 1 u k 9=1,1 10=-1,-1 11=1,2", "PixelShuffle y 1 1 k y 0=2"});
  std::vector<std::string> seeds;
  for (const NcnnFiles& files : {gatedNcnn(), communityNcnn(), weightless})
    seeds.push_back(files.param + '\0' + files.bin);
  writeSeeds(seeds);
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  const std::string_view input(data, size);
  const std::string_view param = input.substr(0, input.find('\0'));
  checkReader([&] { return kakudai::readNcnn(param, input.substr(std::min(size, param.size() + 1))); });
  return 0;
}
