#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "gpu/call.h"

namespace kakudai::gpu {

// A shader's entry point, and what is fixed when it is compiled.
struct Kernel {
  std::string name;
  // Only the kernels of filters and linear layers have the rest. A device times its ways to run each kind:
  // "linear", "wide" for a filter that Winograd suits, "winograd" for the kernels of that, and "filter" for
  // any other.
  std::string kind;
  int taps = 0;
  int stride = 0;
  int slices = 0;
  int padding = 0;
  bool isPadded = false;  // some taps fall outside the input
  bool scales = false;    // the input has a factor for each channel

  bool operator==(const Kernel&) const = default;
};

// A network's steps form this many sections, each of which may multiply in float16 or not.
constexpr int kSections = 8;

struct Dispatch {
  int kernel = 0;  // among the network's
  int step = 0;
  int section = 0;  // of the network
  int call = 0;     // where it is in the upload, in bytes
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
  int scratch = 0;  // each of two
};

}  // namespace kakudai::gpu
