#include "engine/depth_first_runner.h"

#include <algorithm>
#include <stdexcept>

#include "kernels/convolution.h"

namespace kakudai {
namespace {

// Each subtile computes its context anew. With more context or wider maps, that costs what the cache saves.
constexpr int kMostSubtileContext = 12;
constexpr int kMostSubtileBytesPerPixel = 200;
// A map of 16 channels is then 600 KB, and an automatic tile has work for about a dozen threads.
constexpr Size kLargestSubtile{108, 84};

// Equal parts of whole cells, so that only the last part of a side has a cell that is partly used.
int subtileLength(int length, int most) { return roundUp(divideUp(length, divideUp(length, most)), kCell); }

// Copies a rectangle of each plane of a tensor to a place in those of another.
void copyPlanes(const std::vector<float>& from, Size fromSize, Rect part, std::vector<float>& to, Size toSize,
                Offset place) {
  const std::ptrdiff_t planes = std::ssize(from) / fromSize.width / fromSize.height;
  for (std::ptrdiff_t plane = 0; plane < planes; ++plane) {
    for (int y = 0; y < part.height; ++y) {
      const float* const source = &from[(plane * fromSize.height + part.y + y) * fromSize.width + part.x];
      float* const target = &to[(plane * toSize.height + place.y + y) * toSize.width + place.x];
      const int inVectors = floorTo(part.width, kLanes);
      copyVectors(source, inVectors, target);
      for (int x = inVectors; x < part.width; ++x) target[x] = source[x];
    }
  }
}

}  // namespace

bool DepthFirstRunner::suits(const Geometry& geometry, const Inference& inference) {
  const Rect wanted = inference.wanted;
  const int scale = geometry.scale;
  const bool isLocal = geometry.gateChannels == 0 && geometry.overlap == 0 && geometry.multiple == 1 &&
                       geometry.fixed.width == 0;
  const bool hasSeveral =
      wanted.width > scale * kLargestSubtile.width && wanted.height > scale * kLargestSubtile.height;
  return isLocal && geometry.context <= kMostSubtileContext && geometry.bytesPerPixel > 0 &&
         geometry.bytesPerPixel <= kMostSubtileBytesPerPixel && inference.batch == 1 && hasSeveral &&
         wanted.x % scale == 0 && wanted.y % scale == 0 && wanted.width % scale == 0 &&
         wanted.height % scale == 0;
}

void DepthFirstRunner::start(PackedNetwork& packed, Inference& inference) {
  const Geometry& geometry = packed.network().geometry;
  const Rect wanted = inference.wanted;
  const Size size = inference.size;
  const std::ptrdiff_t channels = geometry.channels;
  if (std::ssize(inference.input) != channels * size.width * size.height ||
      std::ssize(inference.output) != channels * wanted.width * wanted.height ||
      wanted.within(wholeOf(geometry.outputFor(size))) != wanted) {
    throw std::invalid_argument("The tensors do not fit the network.");
  }
  const int scale = geometry.scale;
  delivered_ = {wanted.x / scale + geometry.crop(), wanted.y / scale + geometry.crop(), wanted.width / scale,
                wanted.height / scale};
  subtile_ = {subtileLength(delivered_.width, kLargestSubtile.width),
              subtileLength(delivered_.height, kLargestSubtile.height)};
  packed.allowThreads(pool_.threads());
  packed_ = &packed;
  inference_ = &inference;
  pool_.open(divideUp(delivered_.height, subtile_.height) * columns(), work_);
}

void DepthFirstRunner::stop() {
  if (inference_ != nullptr) pool_.abandon();
  inference_ = nullptr;
}

bool DepthFirstRunner::advance(double milliseconds) {
  if (inference_ != nullptr && !pool_.help(deadlineIn(milliseconds))) return false;
  inference_ = nullptr;
  return true;
}

double DepthFirstRunner::multiplyAdds() const {
  double sum = 0;
  for (const ThreadState& state : threads_) sum += state.runner.profiler().multiplyAdds();
  return sum;
}

void DepthFirstRunner::runSubtile(int index, int thread) {
  const Rect part = wholeOf(subtile_)
                        .moved(delivered_.x + index % columns() * subtile_.width,
                               delivered_.y + index / columns() * subtile_.height)
                        .within(delivered_);
  const Network& network = packed_->network();
  const Geometry& geometry = network.geometry;
  const int scale = geometry.scale;
  Inference& whole = *inference_;
  auto& [alone, runner, subtile] = threads_[thread];
  const Rect read = part.grown(geometry.context).within(wholeOf(whole.size));
  subtile.gateMode = GateMode::Frozen;
  subtile.channels = whole.channels;
  subtile.size = read.size();
  subtile.wanted = {(part.x - read.x - geometry.crop()) * scale, (part.y - read.y - geometry.crop()) * scale,
                    part.width * scale, part.height * scale};
  subtile.skipsFlatAreas = whole.skipsFlatAreas;
  subtile.input.resize(static_cast<std::size_t>(subtile.channels) * read.width * read.height);
  subtile.allocateOutput(geometry);

  copyPlanes(whole.input, whole.size, read, subtile.input, subtile.size, {});
  runner.start(network, packed_->planFor(TileShape::of(subtile), thread), subtile);
  while (!runner.advance(1000)) {
  }
  const Size made = subtile.wanted.size();
  copyPlanes(subtile.output, made, wholeOf(made), whole.output, whole.wanted.size(),
             {(part.y - delivered_.y) * scale, (part.x - delivered_.x) * scale});
}

}  // namespace kakudai
