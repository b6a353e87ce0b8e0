#include "upscale/job.h"

#include "bindings/glue.h"
#include "codecs/encoder.h"

namespace kakudai::bindings {

namespace {

EMSCRIPTEN_DECLARE_VAL_TYPE(PassSpecs);
EMSCRIPTEN_DECLARE_VAL_TYPE(PreviewObject);

PassSpecs passesOf(const JobSpec& spec) { return PassSpecs(val::array(spec.passes)); }
void setPasses(JobSpec& spec, const PassSpecs& passes) {
  spec.passes = emscripten::vecFromJSArray<PassSpec>(passes);
}

PreviewObject takePreview(Job& job) {
  const auto preview = job.takePreview();
  if (!preview) return PreviewObject(val::undefined());
  PreviewObject result{val(preview->rect)};
  result.set("rgba", copyOut(preview->rgba));
  return result;
}

}  // namespace

EMSCRIPTEN_BINDINGS(job) {
  emscripten::register_type<PassSpecs>("PassSpec[]");
  emscripten::register_type<PreviewObject>("(Rect & { rgba: Uint8Array<ArrayBuffer> }) | undefined");
  emscripten::register_optional<int>();
  value_object<Abilities>("Abilities")
      .field("gates", &Abilities::gates)
      .field("wholeBytes", &Abilities::wholeBytes)
      .field("handsAcross", &Abilities::handsAcross)
      .field("handsDown", &Abilities::handsDown)
      .field("flatAreas", &Abilities::flatAreas);
  value_object<PassSpec>("PassSpec")
      .field("geometry", &PassSpec::geometry)
      .field("colourNetwork", &PassSpec::colourNetwork)
      .field("alphaNetwork", &PassSpec::alphaNetwork);
  value_object<Wraps>("Wraps").field("across", &Wraps::across).field("down", &Wraps::down);
  value_object<Look>("Look")
      .field("keepsColours", &Look::keepsColours)
      .field("strength", &Look::strength)
      .field("snapsToSource", &Look::snapsToSource)
      .field("hasSixteenGreys", &Look::hasSixteenGreys)
      .field("hasHardAlpha", &Look::hasHardAlpha);
  value_object<JobSpec>("JobSpec")
      .field("passes", &passesOf, &setPasses)
      .field("output", &JobSpec::output)
      .field("nearest", &JobSpec::nearest)
      .field("window", &JobSpec::window)
      .field("tile", &JobSpec::tile)
      .field("tta", &JobSpec::tta)
      .field("wraps", &JobSpec::wraps)
      .field("alphaIsData", &JobSpec::alphaIsData)
      .field("look", &JobSpec::look)
      .field("abilities", &JobSpec::abilities);
  class_<Job>("Job")
      .constructor(+[](const Picture& picture, const JobSpec& spec, Encoder& encoder) {
        return std::make_unique<Job>(picture, spec, workers(), encoder.rows());
      })
      .function("done", &Job::done)
      .function("canStep", &Job::canStep)
      .function("next", &Job::next, emscripten::return_value_policy::reference())
      .function("accept", &Job::accept)
      .function("sampling", &Job::sampling)
      .function("progress(ofOldest)", &Job::progress)
      .function("keepPreviews", &Job::keepPreviews)
      .function("takePreview", &takePreview);
}

}  // namespace kakudai::bindings
