#include "gpu/lowered_network.h"

#include <algorithm>
#include <bit>
#include <iterator>
#include <limits>
#include <utility>

#include "graph/shapes.h"

namespace kakudai::gpu {
namespace {

// A band is whole blocks of a thread's rows, of which there are at most 8, and whole windows.
constexpr int kBlockRows = 8;
constexpr int kBandStep = 24;
// WebGPU allows 65,535 workgroups along an axis, and each has 64 threads.
constexpr int kMostBandPixels = 4'000'000;
// Half of the upload is for calls, and half of those for bands.
constexpr int kUploadShares = 2;
constexpr int kFloatVectorBytes = 16;

Rect stripOf(const Region& region, int first, int end) {
  return {first, region.stored().y, std::max(end - first, 0), region.stored().height};
}

Rect stripLeft(const Region& region) { return stripOf(region, region.columns.kept, region.columns.end); }

int vectorsIn(Rect rect, const Shape& shape) { return rect.width * rect.height * slicesOf(shape.channels); }

int bandStepOf(const Step& step) { return step.linears ? kBandStep : kBlockRows * step.window.spread; }

// A product in float16 that overflows may stop at the type's largest value, so half of that counts already.
float largestValueOf(const Allowance& allowance) {
  constexpr float kLargestFloat16 = 65504;
  if (allowance.float16Sections != 0) return kLargestFloat16 / 2;
  return allowance.valueBytes == 2 ? kLargestFloat16 : std::numeric_limits<float>::max();
}

// The arena's last vector stays 0, and filters read it as their padding.
std::int64_t arenaVectors(const Allowance& allowance) {
  return (allowance.capacity.arena - kFloatVectorBytes) / allowance.valueBytes / kSliceChannels;
}

}  // namespace

LoweredNetwork::LoweredNetwork(std::shared_ptr<const Network> network, bool wantsHalfWeights)
    : network_(std::move(network)), library_{.keepsHalves = wantsHalfWeights}, transfers_(library_) {
  const std::vector<Shape> shapes = sampleShapes(network_->graph);
  for (const Step& step : network_->fused.steps) {
    const LayerSource source{network_->graph, step, shapes[step.result].channels, library_};
    layers_.push_back(std::visit([&](const Operator auto& op) { return layerFor(op, source); },
                                 network_->nodeOf(step).operation));
  }
  std::vector<float>& numbers = library_.numbers;
  firstHalves_ = static_cast<int>(numbers.size()) / kSliceChannels;
  const std::vector<std::uint32_t> halves = std::exchange(library_.halves, {});
  if (library_.keepsHalves)
    std::ranges::transform(halves, std::back_inserter(numbers),
                           [](std::uint32_t word) { return std::bit_cast<float>(word); });
  // Threads past a layer's last slice read up to 16 matrices past its weights.
  numbers.resize(numbers.size() + std::size_t{16} * kSliceChannels * kSliceChannels);
}

std::int64_t LoweredNetwork::downloadFloats(const Schedule& schedule) const {
  if (schedule.tile.gateMode == GateMode::Sample) return kStatusFloats + network_->geometry.gateChannels;
  const Rect wanted = schedule.tile.wanted();
  return kStatusFloats + std::int64_t{schedule.tile.batch} *
                             schedule.shapes[network_->fused.output.value].channels * wanted.width *
                             wanted.height;
}

std::optional<Schedule> LoweredNetwork::scheduleFor(const TileShape& tile, const Allowance& allowance) const {
  Schedule schedule = makeSchedule(*network_, tile, {kSliceChannels, kSliceChannels});
  std::int64_t scratch = 0;
  for (const Instruction& instruction : schedule.instructions) {
    if (instruction.kind != Instruction::Kind::Compute) continue;
    const Rect part = schedule.regions[network_->fused.steps[instruction.step].result].computed();
    scratch = std::max(scratch, std::int64_t{layers_[instruction.step].scratchSlices} * tile.batch *
                                    part.width * std::min(part.height, kBandStep));
  }
  const Rect input = schedule.regions[0].stored();
  const std::int64_t inputFloats =
      std::int64_t{tile.batch} * schedule.shapes[0].channels * input.width * input.height;
  constexpr std::int64_t kFloatBytes = sizeof(float);
  if (schedule.arena.size / kSliceChannels + scratch > arenaVectors(allowance) ||
      inputFloats * kFloatBytes > allowance.capacity.upload / kUploadShares ||
      downloadFloats(schedule) * kFloatBytes > allowance.capacity.download) {
    return {};
  }
  return schedule;
}

std::int64_t LoweredNetwork::vectorsLeft(const Schedule& schedule) const {
  std::int64_t vectors = 0;
  for (const Step& step : network_->fused.steps)
    vectors += vectorsIn(stripLeft(schedule.regions[step.result]), schedule.shapes[step.result]);
  return vectors;
}

void LoweredNetwork::compute(Recorder& recorder, int index, const Allowance& allowance,
                             StripPlaces& strips) const {
  const Step& step = network_->fused.steps[index];
  const Layer& layer = layers_[index];
  const Schedule& schedule = recorder.schedule();
  const Region& region = schedule.regions[step.result];
  const Shape& shape = schedule.shapes[step.result];

  const Rect taken = stripOf(region, region.columns.start, region.columns.fresh);
  transfers_.takeStrip(recorder, step.result, taken, strips.taken);
  strips.taken += vectorsIn(taken, shape);

  const Rect part = region.computed();
  const double rowPixels = 1.0 * std::max(part.width, 1) * schedule.batchOf(step.result);
  const auto scratch = static_cast<double>(arenaVectors(allowance) - recorder.scratch());
  const double pixels = std::min({allowance.dispatchWork / std::max(layer.work, 1.0), 1.0 * kMostBandPixels,
                                  layer.scratchSlices > 0 ? scratch / layer.scratchSlices : kMostBandPixels});
  const int rows =
      std::max(floorTo(static_cast<int>(pixels / rowPixels), bandStepOf(step)), bandStepOf(step));
  for (int top = part.y; top < part.bottom() && part.width > 0;) {
    const int bottom = std::min(top - shiftOf(step.window, {0, top}).y + rows, part.bottom());
    layer.record(recorder, {part.x, top, part.width, bottom - top});
    top = bottom;
  }

  const Rect left = stripLeft(region);
  transfers_.leaveStrip(recorder, step.result, left, strips.left);
  strips.left += vectorsIn(left, shape);
}

Program LoweredNetwork::record(const Schedule& schedule, const Inference& inference,
                               const Allowance& allowance, StripPlaces strips) const {
  double work = 0;
  for (std::size_t index = 0; index < layers_.size(); ++index) {
    const Rect part = schedule.regions[network_->fused.steps[index].result].computed();
    work += layers_[index].work * part.width * part.height * schedule.tile.batch;
  }
  // A band has up to four calls, and may be half as long as it is allowed to be.
  const int mostBands =
      std::max(allowance.capacity.upload / kUploadShares / kUploadShares / kCallBytes / 8, 1);
  Allowance bounded = allowance;
  bounded.dispatchWork = std::max(allowance.dispatchWork, work / mostBands);

  Recorder recorder(schedule);
  uploadInput(recorder, inference);
  for (const Instruction& instruction : schedule.instructions) {
    const ValueId result = network_->fused.steps[instruction.step].result;
    const int section = instruction.step * kSections / static_cast<int>(layers_.size());
    const bool usesWinograd = ((allowance.winogradSections >> section) & 1) != 0;
    recorder.begin({instruction.step, section, schedule.batchOf(result),
                    usesWinograd ? allowance.capacity.scratch / kFloatVectorBytes : 0});
    switch (instruction.kind) {
      case Instruction::Kind::Compute:
        compute(recorder, instruction.step, bounded, strips);
        break;
      case Instruction::Kind::LoadGate:
        transfers_.loadGate(recorder, result, std::span(inference.gates).subspan(instruction.gateOffset));
        break;
      case Instruction::Kind::StoreGate:
        transfers_.store(recorder, {result}, {0, 0, 1, 1}, instruction.gateOffset);
        break;
      case Instruction::Kind::StoreOutput:
        if (packsPixels(inference)) {
          transfers_.storePacked(recorder, network_->fused.output, schedule.tile.wanted());
        } else {
          transfers_.store(recorder, network_->fused.output, schedule.tile.wanted(), 0);
        }
        break;
    }
  }
  const auto floats = static_cast<int>(downloadFloats(schedule)) - kStatusFloats;
  return recorder.finish(kStatusFloats + (packsPixels(inference) ? floats / 3 : floats), firstHalves_,
                         largestValueOf(allowance));
}

}  // namespace kakudai::gpu
