#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "gpu/call.h"

namespace kakudai::gpu {

// A shader's entry point, and what is fixed when it is compiled.
struct Kernel {
  std::string name;
  // Only a convolution has these.
  int taps = 0;
  int stride = 0;
  int slices = 0;
  int padding = 0;

  bool operator==(const Kernel&) const = default;
};

struct Dispatch {
  int kernel = 0;  // among the network's
  int step = 0;
  int call = 0;  // where it is in the upload, in bytes
  Size extent;
  int slices = 0;
  int images = 0;
  // In multiply-adds, or as many as take the same time.
  double work = 0;
};

// All that a device is given for one run: it uploads, dispatches in order, and reads back.
struct Program {
  std::vector<std::uint8_t> upload;  // the input, the gates and the calls
  std::vector<Dispatch> dispatches;
  int downloadFloats = 0;
};

// A download starts with a float that is not 0 if a value was too large to be stored.
constexpr int kStatusFloats = 1;

// The bytes in a device's buffers.
struct Capacity {
  int arena = 0;
  int strips = 0;
  int upload = 0;
  int download = 0;
};

}  // namespace kakudai::gpu
