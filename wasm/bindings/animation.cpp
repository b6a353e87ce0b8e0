#include "upscale/animation.h"

#include "bindings/glue.h"
#include "codecs/encoder.h"
#include "upscale/survey.h"

namespace kakudai::bindings {

EMSCRIPTEN_BINDINGS(animation) {
  class_<Survey>("Survey")
      .constructor()
      .function("add(frame)", &Survey::add)
      .function("keyFrame", &Survey::keyFrame, emscripten::return_value_policy::take_ownership());
  class_<Animation>("Animation")
      .constructor(+[](const Picture& keyFrame, const JobSpec& spec) {
        return std::make_unique<Animation>(keyFrame, spec, workers());
      })
      .function("show(frame)", &Animation::show)
      .function("nextJob", &Animation::nextJob, emscripten::return_value_policy::reference())
      .function("shareDone", &Animation::shareDone)
      .function("shareOfJob", &Animation::shareOfJob)
      .function("jobIsWhole", &Animation::jobIsWhole)
      .function("changed", &Animation::changed)
      .function(
          "writePart(part, encoder)", +[](const Animation& animation, Rect part, Encoder& encoder) {
            animation.writePart(part, encoder.rows());
          });
}

}  // namespace kakudai::bindings
