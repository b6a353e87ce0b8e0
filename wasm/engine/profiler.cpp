#include "engine/profiler.h"

namespace kakudai {

void Profiler::startTile(std::size_t stages) {
  records_.assign(stages, {});
  stage_ = 0;
}

void Profiler::count(const KernelWork& work) {
  records_[stage_].work = work;
  multiplyAdds_ += work.multiplyAdds;
}

Statistics Profiler::statistics() const {
  Statistics statistics{multiplyAdds_, {}};
  LayerStatistics rest{"all else"};
  for (const auto& [work, milliseconds] : records_) {
    if (work.kernel == nullptr) {
      rest.milliseconds += milliseconds;
      continue;
    }
    const std::string name = std::string(work.kernel) + " " + std::to_string(work.side) + "×" +
                             std::to_string(work.side) + " " + std::to_string(work.inputs) + "→" +
                             std::to_string(work.outputs);
    statistics.layers.push_back({name, milliseconds, work.multiplyAdds, work.directMultiplyAdds});
  }
  statistics.layers.push_back(rest);
  return statistics;
}

}  // namespace kakudai
