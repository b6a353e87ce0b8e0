#include "engine/engine.h"

#include "bindings/glue.h"
#include "bindings/pool.h"
#include "engine/warm_up.h"

namespace kakudai::bindings {

namespace {

EMSCRIPTEN_DECLARE_VAL_TYPE(StatisticsObject);

StatisticsObject statisticsOf(const Engine& engine) {
  const Statistics statistics = engine.statistics();
  StatisticsObject result(val::object());
  result.set("multiplyAdds", statistics.multiplyAdds);
  result.set("layers", val::array(statistics.layers));
  return result;
}

}  // namespace

EMSCRIPTEN_BINDINGS(engine) {
  emscripten::register_type<StatisticsObject>("{ multiplyAdds: number, layers: LayerStatistics[] }");
  value_object<LayerStatistics>("LayerStatistics")
      .field("name", &LayerStatistics::name)
      .field("milliseconds", &LayerStatistics::milliseconds)
      .field("multiplyAdds", &LayerStatistics::multiplyAdds)
      .field("directMultiplyAdds", &LayerStatistics::directMultiplyAdds);
  class_<Engine>("Engine")
      .constructor(+[] { return std::make_unique<Engine>(pool()); })
      .function("start(network, inference)", &Engine::start)
      .function("stop", &Engine::stop)
      .function("advance(milliseconds)", &Engine::advance)
      .function("progress", &Engine::progress)
      .function("freeHalos", &Engine::freeHalos)
      .function("warmUp(network)", &warmUp)
      .function("statistics", &statisticsOf);
}

}  // namespace kakudai::bindings
