#pragma once

#include <cstdint>
#include <vector>

namespace kakudai {

// Memory that is in use from one instruction through another.
struct Lifetime {
  std::int64_t size = 0;
  int first = 0;
  int last = 0;
};

struct ArenaLayout {
  std::vector<std::int64_t> offsets;
  std::int64_t size = 0;
};

// Gives each lifetime an offset, so that two that are in use at the same time never overlap in memory.
ArenaLayout layOut(const std::vector<Lifetime>& lifetimes);

}  // namespace kakudai
