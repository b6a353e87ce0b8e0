#include "gpu/tile_run.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#include "error.h"
#include "gpu/packed_pixels.h"

namespace kakudai::gpu {
namespace {

// In input pixels. Narrower pieces would be mostly strips.
constexpr int kNarrowPiece = 24;

bool isLocal(const LoweredNetwork& network, const Inference& inference) {
  return inference.gateMode == GateMode::Frozen || network.network().gates.empty();
}

bool hasOneColour(const Inference& inference) {
  const std::size_t area = inference.input.size() / inference.channels;
  for (std::size_t start = 0; start < inference.input.size(); start += area) {
    const std::span plane = std::span(inference.input).subspan(start, area);
    if (std::ranges::any_of(plane, [&](float value) { return value != plane[0]; })) return false;
  }
  return true;
}

// The result for one colour repeats with the period of the network's strides, except where padding reaches
// it.
Rect partToCompute(const LoweredNetwork& network, const Inference& inference) {
  const Geometry& geometry = network.network().geometry;
  const Rect wanted = inference.wanted;
  const Size all = geometry.outputFor(inference.size);
  const int clearance =
      std::min({wanted.x, wanted.y, all.width - wanted.right(), all.height - wanted.bottom()});
  if (!inference.skipsFlatAreas || !isLocal(network, inference) || inference.batch > 1 ||
      geometry.overlap > 0 || clearance < geometry.margin * geometry.scale || !hasOneColour(inference)) {
    return wanted;
  }
  const int period = geometry.multiple * geometry.scale;
  return {wanted.x, wanted.y, std::min(period, wanted.width), std::min(period, wanted.height)};
}

Error tooLarge() { return {"backend-failed", "a tile needs more memory than the graphics device may give"}; }

}  // namespace

TileRun::TileRun(const LoweredNetwork& network, Inference& inference, StripRing& ring,
                 const Allowance& allowance)
    : network_(network),
      inference_(inference),
      ring_(ring),
      allowance_(allowance),
      computed_(partToCompute(network, inference)),
      rest_{computed_.right(), computed_.y, 0, 0},
      halo_(computed_ == inference.wanted ? ring.find(inference.place, allowance.haloOwner) : std::nullopt) {}

bool TileRun::canRun(const LoweredNetwork& network, const Inference& inference, const Allowance& allowance) {
  return isLocal(network, inference) || network.scheduleFor(TileShape::of(inference), allowance);
}

double TileRun::progress() const {
  const Rect wanted = computed_;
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
  const Rect wanted = computed_;
  const bool leaves =
      inference_.batch == 1 &&
      (piece.right() < wanted.right() ||
       (inference_.place.leavesAcross() && wanted == inference_.wanted && piece.height == wanted.height));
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
  const Rect wanted = computed_;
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
  done_ = rest_.width == 0 && rest_.bottom() == computed_.bottom();
  if (done_ && halo_) ring_.remember(inference_.place, allowance_.haloOwner, *halo_);
  return program;
}

bool TileRun::accept(std::span<const float> download, Workers& workers) {
  const Rect piece = out_.front();
  out_.pop_front();
  if (std::bit_cast<std::uint32_t>(download[0]) != 0) return false;
  paste(download.subspan(kStatusFloats), piece, workers);
  if (done_ && out_.empty() && computed_ != inference_.wanted) repeatComputed();
  return true;
}

void TileRun::paste(std::span<const float> values, Rect piece, Workers& workers) {
  std::vector<float>& output = inference_.output;
  const Rect wanted = inference_.wanted;
  if (inference_.gateMode == GateMode::Sample) {
    std::copy_n(values.begin(), output.size(), output.begin());
    return;
  }
  const bool isPacked = packsPixels(inference_);
  const auto planes = static_cast<int>(std::ssize(output) / wanted.width / wanted.height);
  workers.forEach(piece.height, [&](int y) {
    for (int plane = 0; plane < planes; ++plane) {
      const std::span row =
          values.subspan(((isPacked ? 0 : plane) * piece.height + y) * piece.width, piece.width);
      float* const to =
          &output[(plane * wanted.height + piece.y + y - wanted.y) * wanted.width + piece.x - wanted.x];
      if (isPacked) {
        std::ranges::transform(row, to, [plane](float word) {
          return unpackChannel(std::bit_cast<std::uint32_t>(word), plane);
        });
      } else {
        std::ranges::copy(row, to);
      }
    }
  });
}

void TileRun::repeatComputed() {
  const Rect wanted = inference_.wanted;
  for (int row = 0; row < inference_.channels * wanted.height; ++row) {
    float* const values = &inference_.output[row * wanted.width];
    if (row % wanted.height >= computed_.height) {
      std::copy_n(values - computed_.height * wanted.width, wanted.width, values);
    } else {
      for (int x = computed_.width; x < wanted.width; ++x) values[x] = values[x - computed_.width];
    }
  }
}

}  // namespace kakudai::gpu
