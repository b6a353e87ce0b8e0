#include "geometry.h"

#include <algorithm>
#include <string>

#include "bindings/glue.h"

namespace kakudai::bindings {

EMSCRIPTEN_BINDINGS(geometry) {
  value_object<Geometry>("Geometry")
      .field("scale", &Geometry::scale)
      .field("context", &Geometry::context)
      .field("margin", &Geometry::margin)
      .field("multiple", &Geometry::multiple)
      .field("overlap", &Geometry::overlap)
      .field("channels", &Geometry::channels)
      .field("gateChannels", &Geometry::gateChannels)
      .field("bytesPerPixel", &Geometry::bytesPerPixel)
      .field("fixed", &Geometry::fixed)
      .field("stopsAtEdges", &Geometry::stopsAtEdges)
      .field("padsItself", &Geometry::padsItself)
      .field("isIndivisible", &Geometry::isIndivisible)
      .field(
          "filling", +[](const Geometry& geometry) { return std::string(nameOf(geometry.filling)); },
          +[](Geometry& geometry, const std::string& name) {
            geometry.filling =
                static_cast<Filling>(std::ranges::find(kFillingNames, name) - kFillingNames.begin());
          });
  emscripten::function("defaultGeometry", +[] { return Geometry(); });
}

}  // namespace kakudai::bindings
