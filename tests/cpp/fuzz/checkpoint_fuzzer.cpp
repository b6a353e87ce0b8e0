#include "../checkpoint_files.h"
#include "model_checks.h"
#include "seeds.h"

using namespace kakudai::testing;

extern "C" int LLVMFuzzerInitialize(int* /*argc*/, char*** /*argv*/) {
  std::vector<std::string> seeds = pytorchFiles(smallCompact());
  seeds.push_back(safetensorsFile(smallCompact()));
  writeSeeds(seeds);
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  checkReader([&] { return graphOf(fileOf({data, size})); });
  return 0;
}
