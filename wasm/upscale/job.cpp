#include "upscale/job.h"

#include <algorithm>

#include "error.h"

namespace kakudai {
namespace {

// Handing down keeps rows of every layer across the whole picture: about 60 KB a column for swin_unet.
constexpr int kWidestHandedDown = 8192;

Border borderOf(bool wraps, const Geometry& geometry, bool first) {
  if (wraps) return first ? Border::Wrap : Border::Supplied;
  if (geometry.filling == Filling::Black) return Border::Black;
  return geometry.filling == Filling::Mirrored ? Border::Reflect : Border::Replicate;
}

Size enlarged(Size size, const Geometry& geometry) {
  return {size.width * geometry.scale, size.height * geometry.scale};
}

// Sampling exact gates costs nearly as much as the picture, so a job of one run does both at once.
bool runsWhole(const JobSpec& spec, const PassSetup& setup) {
  const Size size = setup.inputSize;
  if (spec.gates || spec.passes.size() > 1 || spec.tta > 1 || setup.geometry.gateChannels == 0 ||
      spec.window != Rect{0, 0, spec.output.width, spec.output.height} ||
      !hasExactGates(setup.geometry, size)) {
    return false;
  }
  const int context = 2 * setup.geometry.context;
  if (1.0 * (size.width + context) * (size.height + context) * setup.geometry.bytesPerPixel >=
      spec.abilities.wholeBytes)
    return false;
  // Reducing a picture that wraps reads beyond it, which makes the tile larger than the picture.
  if (spec.wraps.any() && (spec.look.keepsColours || spec.output != enlarged(size, setup.geometry)))
    return false;
  const TilePlan plan = planTiles(setup, {0, 0, size.width, size.height});
  return plan.columns.size() == 1 && plan.rows.size() == 1;
}

std::vector<PassSetup> setUpPasses(const Picture& picture, const JobSpec& spec) {
  std::vector<PassSetup> setups;
  Size size = picture.size();
  for (const PassSpec& pass : spec.passes) {
    const Geometry& geometry = pass.geometry;
    if (spec.tta == 8 && geometry.fixed.width != geometry.fixed.height) {
      throw Error("bad-option",
                  "tta 8 turns tiles on their side, which this model's input does not allow; use 4");
    }
    PassSetup setup;
    setup.geometry = geometry;
    // No overlap joins a picture's opposite edges, so they need a margin.
    if (spec.wraps.any() && geometry.padsItself && geometry.margin == 0)
      setup.geometry.context = setup.geometry.margin = geometry.overlap;
    setup.wholeBytes = spec.abilities.wholeBytes;
    setup.colourNetwork = pass.colourNetwork;
    if (picture.hasAlpha() && geometry.scale > 1) setup.alphaNetwork = pass.alphaNetwork;
    setup.inputSize = size;
    setup.borders = {borderOf(spec.wraps.across, geometry, setups.empty()),
                     borderOf(spec.wraps.down, geometry, setups.empty())};
    setup.tile = spec.tile;
    setup.tta = spec.tta;
    setup.grey = picture.isGrey();
    setup.hasAlpha = picture.hasAlpha();
    const bool sharesHalos = spec.tta == 1 && geometry.overlap == 0;
    setup.handsAcross = sharesHalos && spec.abilities.handsAcross;
    setup.handsDown =
        sharesHalos && spec.abilities.handsDown && geometry.stopsAtEdges && size.width <= kWidestHandedDown;
    setup.skipsFlatAreas = spec.abilities.flatAreas;
    setup.endsIn8Bits =
        picture.depth() == 8 && spec.tta == 1 && !spec.look.mixes() && &pass == &spec.passes.back();
    setup.whole = runsWhole(spec, setup);
    if (spec.gates) {
      setup.colourGates = spec.gates->at(setups.size()).colour;
      setup.alphaGates = spec.gates->at(setups.size()).alpha;
    }
    setups.push_back(setup);
    size = enlarged(size, geometry);
  }
  return setups;
}

std::unique_ptr<Resampler> makeResampler(Size size, const JobSpec& spec, Workers& workers, RowSink& next) {
  const Rect extent = PlainMixer::extentOf(size, spec);
  for (const PassSpec& pass : spec.passes) size = enlarged(size, pass.geometry);
  if (size == spec.output) return nullptr;
  const auto kind = spec.nearest ? Resampler::Kind::Nearest : spec.smoothKind();
  return std::make_unique<Resampler>(size, spec.output, extent, kind, spec.wraps, workers, next);
}

}  // namespace

Job::Job(const Picture& picture, const JobSpec& spec, Workers& workers, RowSink& output)
    : picture_(picture),
      workers_(workers),
      setups_(setUpPasses(picture, spec)),
      previews_(output),
      quantiser_(spec.look.quantises() ? std::make_unique<Quantiser>(picture, spec, workers, firstOf({}))
                                       : nullptr),
      mixer_(spec.look.mixes()
                 ? std::make_unique<PlainMixer>(picture, spec, workers, firstOf({quantiser_.get()}))
                 : nullptr),
      resampler_(makeResampler(picture.size(), spec, workers, firstOf({mixer_.get(), quantiser_.get()}))),
      cascade_(picture, setups_,
               resampler_ ? resampler_->sourceRect() : PlainMixer::extentOf(picture.size(), spec), workers,
               firstOf({resampler_.get(), mixer_.get(), quantiser_.get()})) {
  // Nearest neighbour makes up to a thousand pixels of each that is copied.
  const double growth = static_cast<double>(spec.output.width) / picture.size().width;
  cascade_.limitCopying(static_cast<int>(kPixelsPerStep / std::max(growth * growth, 1.0)));
}

RowSink& Job::firstOf(std::initializer_list<RowSink*> sinks) {
  for (RowSink* sink : sinks) {
    if (sink != nullptr) return *sink;
  }
  return previews_;
}

Inference* Job::next() {
  while (!sampler_ && sampledPasses_ < setups_.size()) {
    const PassSetup& setup = setups_[sampledPasses_++];
    if (setup.geometry.gateChannels == 0 || setup.whole || !setup.colourGates.empty()) continue;
    sampler_.emplace(picture_, std::span(setups_).first(sampledPasses_), workers_);
  }
  if (!canStep()) return nullptr;
  return sampler_ ? sampler_->step(queue_) : cascade_.step(queue_);
}

void Job::accept() {
  queue_.acceptOldest();
  if (sampler_ && sampler_->done()) sampler_.reset();
}

std::vector<PassGates> Job::gates() const {
  std::vector<PassGates> gates(setups_.size());
  std::ranges::transform(setups_, gates.begin(), [](const PassSetup& setup) {
    return PassGates{setup.colourGates, setup.alphaGates};
  });
  return gates;
}

void Job::keepPreviews() {
  if (resampler_ || mixer_ || quantiser_ || setups_.empty()) return previews_.keepPassingRows();
  cascade_.listen([this](int x, int y, const Rows& pixels) { previews_.add(x, y, pixels); });
}

}  // namespace kakudai
