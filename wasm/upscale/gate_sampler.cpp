#include "upscale/gate_sampler.h"

namespace kakudai {

GateSampler::GateSampler(const Picture& picture, std::span<PassSetup> setups, Workers& workers)
    : picture_(picture),
      setup_(setups.back()),
      earlier_(setups.first(setups.size() - 1)),
      workers_(workers),
      rects_(planSamples(setup_)) {}

bool GateSampler::done() const {
  return !setup_.colourGates.empty() && (!setup_.alphaNetwork || !setup_.alphaGates.empty());
}

Inference* GateSampler::stepPatch(InferenceQueue& queue) {
  const Rect rect = rects_[patches_.size()];
  if (!cascade_ || !input_) {
    const Rect part = resolve(setup_.borders, rect, setup_.inputSize);
    cascade_.emplace(picture_, earlier_, part, workers_,
                     input_.emplace(setup_.inputSize, setup_.borders, part));
  }
  if (!cascade_->done()) return cascade_->step(queue);
  input_->cut(rect, patches_.emplace_back());
  cascade_.reset();
  return nullptr;
}

Inference* GateSampler::step(InferenceQueue& queue) {
  while (patches_.size() < rects_.size()) {
    if (!canStep()) return nullptr;
    if (Inference* const inference = stepPatch(queue)) return inference;
  }
  const Plane plane = setup_.colourGates.empty() ? Plane::Colour : Plane::Alpha;
  waiting_ = true;
  Inference& inference = queue.push(0, [this, plane](Inference& finished) {
    (plane == Plane::Colour ? setup_.colourGates : setup_.alphaGates) = finished.output;
    waiting_ = false;
  });
  setup_.describe(plane, GateMode::Sample, inference);
  inference.batch = static_cast<int>(patches_.size());
  inference.size = patches_.front().size;
  for (const Patch& patch : patches_)
    appendTensor(patch.rows(), plane, inference.channels, Turn(), inference.input);
  inference.allocateOutput(setup_.geometry);
  return &inference;
}

}  // namespace kakudai
