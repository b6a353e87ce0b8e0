#include "upscale/gate_sampler.h"

namespace kakudai {

GateSampler::GateSampler(const Picture& picture, std::span<PassSetup> setups, Workers& workers)
    : picture_(picture),
      setup_(setups.back()),
      earlier_(setups.first(setups.size() - 1)),
      workers_(workers),
      rects_(planSamples(setup_.geometry, setup_.inputSize)) {}

bool GateSampler::done() const {
  return !setup_.colourGates.empty() && (!setup_.alphaNetwork || !setup_.alphaGates.empty());
}

bool GateSampler::stepPatch(Exchange& exchange) {
  const Rect rect = rects_[patches_.size()];
  if (!cascade_ || !source_) {
    const Rect part = resolve(setup_.border, rect, setup_.inputSize);
    cascade_.emplace(picture_, earlier_, part, workers_,
                     source_.emplace(setup_.inputSize, setup_.border, part));
  }
  if (!cascade_->done()) return cascade_->step(exchange);
  source_->cut(rect, patches_.emplace_back());
  cascade_.reset();
  return false;
}

void GateSampler::request(Exchange& exchange) {
  while (patches_.size() < rects_.size()) {
    if (stepPatch(exchange)) return;
  }
  const Plane plane = setup_.colourGates.empty() ? Plane::Colour : Plane::Alpha;
  const int channels = setup_.geometry.channels;
  exchange.request = {Request::Kind::Sample, setup_.networkOf(plane), static_cast<int>(patches_.size()),
                      channels, patches_.front().size};
  exchange.input.clear();
  for (const Patch& patch : patches_) appendTensor(patch.rows(), plane, channels, Turn(), exchange.input);
  exchange.gates = {};
  exchange.handover = nullptr;
  exchange.output.resize(setup_.geometry.gateChannels);
}

void GateSampler::accept(Exchange& exchange) {
  if (cascade_) return cascade_->accept(exchange);
  (setup_.colourGates.empty() ? setup_.colourGates : setup_.alphaGates) = exchange.output;
}

}  // namespace kakudai
