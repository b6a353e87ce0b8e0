#include "graph/rewrites/mixed_weights.h"

#include <cmath>

namespace kakudai {

Graph mixWeights(Graph first, Graph second, float share) {
  const auto numbersOf = [](Graph& graph) {
    Numbers all;
    for (Node& node : graph.nodes) {
      const Numbers own = std::visit([](Operator auto& op) { return op.numbers(); }, node.operation);
      all.insert(all.end(), own.begin(), own.end());
    }
    return all;
  };
  const Numbers mixed = numbersOf(first);
  const Numbers other = numbersOf(second);
  const auto sizeOf = [](const std::vector<float>* numbers) { return numbers->size(); };
  if (!std::ranges::equal(mixed, other, {}, sizeOf, sizeOf)) throw BadModel("its two files differ in shape");
  for (std::size_t list = 0; list < mixed.size(); ++list) {
    std::ranges::transform(*mixed[list], *other[list], mixed[list]->begin(),
                           [&](float from, float to) { return std::lerp(from, to, share); });
  }
  return first;
}

}  // namespace kakudai
