#include "schedule/arena_layout.h"

#include <algorithm>
#include <numeric>

namespace kakudai {

// The largest first, each in the lowest gap that holds it.
ArenaLayout layOut(const std::vector<Lifetime>& lifetimes) {
  std::vector<int> order(lifetimes.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, [&](int a, int b) { return lifetimes[a].size > lifetimes[b].size; });

  ArenaLayout layout{std::vector<std::int64_t>(lifetimes.size())};
  std::vector<int> placed;  // by offset
  for (const int index : order) {
    const Lifetime& lifetime = lifetimes[index];
    if (lifetime.size == 0) break;
    std::int64_t offset = 0;
    for (const int other : placed) {
      if (lifetimes[other].last < lifetime.first || lifetimes[other].first > lifetime.last) continue;
      if (offset + lifetime.size <= layout.offsets[other]) break;
      offset = std::max(offset, layout.offsets[other] + lifetimes[other].size);
    }
    layout.offsets[index] = offset;
    layout.size = std::max(layout.size, offset + lifetime.size);
    placed.insert(
        std::ranges::upper_bound(placed, offset, {}, [&](int other) { return layout.offsets[other]; }),
        index);
  }
  return layout;
}

}  // namespace kakudai
