#include "gpu/tile_run.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "error.h"

namespace kakudai::gpu {
namespace {

// In input pixels. Narrower pieces would be mostly strips.
constexpr int kNarrowPiece = 24;

bool isLocal(const LoweredNetwork& network, const Inference& inference) {
  return inference.gateMode == GateMode::Frozen || network.network().gates.empty();
}

Error tooLarge() { return {"backend-failed", "a tile needs more memory than the graphics device may give"}; }

}  // namespace

TileRun::TileRun(const LoweredNetwork& network, Inference& inference, StripRing& ring,
                 const Allowance& allowance)
    : network_(network),
      inference_(inference),
      ring_(ring),
      allowance_(allowance),
      rest_{inference.wanted.right(), inference.wanted.y, 0, 0},
      halo_(ring.find(inference.place)) {}

bool TileRun::canRun(const LoweredNetwork& network, const Inference& inference, const Allowance& allowance) {
  return isLocal(network, inference) || network.scheduleFor(TileShape::of(inference), allowance);
}

double TileRun::progress() const {
  const Rect wanted = inference_.wanted;
  if (done_) return 1;
  const double area = 1.0 * wanted.width * (rest_.bottom() - wanted.y) - 1.0 * rest_.width * rest_.height;
  return area / std::max(1.0 * wanted.width * wanted.height, 1.0);
}

TileShape TileRun::shapeOf(Rect piece, bool takes, bool leaves) const {
  return {inference_.gateMode,
          inference_.batch,
          inference_.size,
          {piece.y, piece.bottom()},
          {piece.x, piece.right(), takes, leaves}};
}

std::int64_t TileRun::bytesLeft(const Schedule& schedule) const {
  return network_.vectorsLeft(schedule) * kSliceChannels * allowance_.valueBytes;
}

// The piece takes a halo only if the ring still holds it, and leaves one only if the ring is large enough.
std::optional<Schedule> TileRun::scheduleFor(Rect piece) const {
  const Rect wanted = inference_.wanted;
  const bool leaves =
      inference_.batch == 1 &&
      (piece.right() < wanted.right() || (inference_.place.leavesAcross() && piece.height == wanted.height));
  bool takes = halo_.has_value();
  std::optional<Schedule> schedule = network_.scheduleFor(shapeOf(piece, takes, leaves), allowance_);
  if (!schedule) return {};
  const bool fits = ring_.fits(bytesLeft(*schedule));
  takes = halo_ && ring_.keeps(*halo_, fits ? bytesLeft(*schedule) : 0);
  const TileShape shape = shapeOf(piece, takes, leaves && fits);
  return shape == schedule->tile ? schedule : network_.scheduleFor(shape, allowance_);
}

// Returns the length unchanged if it is too short to cut, or if the tile must run in one piece.
int TileRun::halve(int length) const {
  const Geometry& geometry = network_.network().geometry;
  const int half = roundUp(divideUp(length, 2), geometry.scale * geometry.multiple);
  return isLocal(network_, inference_) ? std::min(half, length) : length;
}

// Starts the next band of rows. Its height is halved until a narrow piece of it fits the device, even without
// a halo to take.
void TileRun::startBand() {
  const Rect wanted = inference_.wanted;
  rest_ = {wanted.x, rest_.bottom(), wanted.width, wanted.bottom() - rest_.bottom()};
  const int narrow = std::min(kNarrowPiece * network_.network().geometry.scale, wanted.width);
  const auto middle = [&] {
    return Rect{wanted.x + (wanted.width - narrow) / 2, rest_.y, narrow, rest_.height};
  };
  while (halve(rest_.height) < rest_.height &&
         !network_.scheduleFor(shapeOf(middle(), false, false), allowance_))
    rest_.height = halve(rest_.height);
  if (rest_.height != wanted.height) halo_.reset();
}

Program TileRun::next(double dispatchWork) {
  if (rest_.width == 0) startBand();
  Rect piece = rest_;
  std::optional<Schedule> schedule = scheduleFor(piece);
  while (!schedule) {
    if (halve(piece.width) == piece.width) throw tooLarge();
    piece.width = halve(piece.width);
    schedule = scheduleFor(piece);
  }
  checkTensors(inference_, network_.network(), *schedule);

  const int vectorBytes = kSliceChannels * allowance_.valueBytes;
  StripPlaces strips{ring_.offsetOf(halo_.value_or(0)) / vectorBytes};
  halo_ = schedule->tile.across.leaves ? std::optional(ring_.allocate(bytesLeft(*schedule))) : std::nullopt;
  strips.left = ring_.offsetOf(halo_.value_or(0)) / vectorBytes;
  allowance_.dispatchWork = dispatchWork;
  Program program = network_.record(*schedule, inference_, allowance_, strips);
  if (std::ssize(program.upload) > allowance_.capacity.upload) throw tooLarge();

  out_.push_back(piece);
  rest_ = {piece.right(), piece.y, rest_.width - piece.width, piece.height};
  done_ = rest_.width == 0 && rest_.bottom() == inference_.wanted.bottom();
  if (done_ && halo_) ring_.remember(inference_.place, *halo_);
  return program;
}

void TileRun::accept(std::span<const float> download) {
  if (download[0] != 0 || !std::ranges::all_of(download, [](float value) { return std::isfinite(value); }))
    throw Error("backend-failed", "its numbers overflowed");
  const float* from = &download[kStatusFloats];
  std::vector<float>& output = inference_.output;
  const Rect wanted = inference_.wanted;
  const Rect piece = out_.front();
  out_.pop_front();
  if (piece == wanted) {
    std::copy_n(from, output.size(), output.begin());
    return;
  }
  for (int plane = 0; plane < std::ssize(output) / wanted.width / wanted.height; ++plane) {
    for (int y = piece.y; y < piece.bottom(); ++y, from += piece.width) {
      std::copy_n(from, piece.width,
                  &output[(plane * wanted.height + y - wanted.y) * wanted.width + piece.x - wanted.x]);
    }
  }
}

}  // namespace kakudai::gpu
