#include "bindings/glue.h"
#include "image/colour/yuv.h"
#include "image/orientation.h"
#include "image/raster.h"
#include "upscale/held_frame.h"

namespace kakudai::bindings {

namespace {

// A video frame as its decoder gave it. With a `conversion` it is packed RGB, and the layout gives only its
// size.
struct FrameCoding {
  YuvLayout layout;
  std::optional<RgbConversion> conversion;
  int matrix;
  bool isFullRange;
  int orientation;  // as in EXIF
  int rgbDepth;
};

Raster rasterOfFrame(const BytesIn& bytes, const FrameCoding& coding, const Metadata& metadata) {
  ByteBuffer planes = copyIn(bytes);
  if (coding.conversion) planes = recoverYuv(planes, coding.layout.size, *coding.conversion, workers());
  Samples rgb =
      rgbOfYuv(planes, coding.layout, coding.matrix, coding.isFullRange, coding.rgbDepth, workers());
  const Orientation orientation = Orientation::fromExif(coding.orientation);
  return {orientation == Orientation{} ? std::move(rgb) : turnUpright(rgb, orientation), metadata};
}

}  // namespace

EMSCRIPTEN_BINDINGS(video) {
  value_object<YuvLayout>("YuvLayout")
      .field("size", &YuvLayout::size)
      .field("depth", &YuvLayout::depth)
      .field("halvesColumns", &YuvLayout::halvesColumns)
      .field("halvesRows", &YuvLayout::halvesRows)
      .field("isInterleaved", &YuvLayout::isInterleaved);
  value_object<RgbConversion>("RgbConversion")
      .field("matrix", &RgbConversion::matrix)
      .field("isBlueFirst", &RgbConversion::isBlueFirst)
      .field("capsBlue", &RgbConversion::capsBlue);
  emscripten::register_optional<RgbConversion>();
  value_object<FrameCoding>("FrameCoding")
      .field("layout", &FrameCoding::layout)
      .field("conversion", &FrameCoding::conversion)
      .field("matrix", &FrameCoding::matrix)
      .field("isFullRange", &FrameCoding::isFullRange)
      .field("orientation", &FrameCoding::orientation)
      .field("rgbDepth", &FrameCoding::rgbDepth);
  emscripten::function("rasterOfFrame(bytes, coding, metadata)", &rasterOfFrame,
                       emscripten::return_value_policy::take_ownership());
  class_<HeldFrame>("HeldFrame")
      .constructor()
      .function("update(frame)", &HeldFrame::update)
      .function("picture", &HeldFrame::picture, emscripten::return_value_policy::take_ownership());
}

}  // namespace kakudai::bindings
