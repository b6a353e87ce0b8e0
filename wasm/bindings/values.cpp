#include "bindings/glue.h"
#include "geometry.h"
#include "image/pixels.h"

namespace kakudai::bindings {

EMSCRIPTEN_BINDINGS(values) {
  emscripten::register_type<BytesIn>("Uint8Array");
  emscripten::register_type<BytesOut>("Uint8Array<ArrayBuffer>");
  emscripten::register_type<FloatsIn>("Float32Array");
  emscripten::register_type<FloatsOut>("Float32Array<ArrayBuffer>");
  value_object<Size>("Size").field("width", &Size::width).field("height", &Size::height);
  value_object<Rect>("Rect")
      .field("x", &Rect::x)
      .field("y", &Rect::y)
      .field("width", &Rect::width)
      .field("height", &Rect::height);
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
      .field("reflects", &Geometry::reflects);
  emscripten::function("defaultGeometry", +[] { return Geometry(); });
}

}  // namespace kakudai::bindings
