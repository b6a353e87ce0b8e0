#include "engine/flat_areas.h"

#include <algorithm>
#include <bit>

// Sanitizers prevent the vectorising that is asked for below.
#pragma clang diagnostic ignored "-Wpass-failed"

namespace kakudai {
namespace {

constexpr int kLargestSquare = 255;

// The input pixels that a run of pixels depends on. Its first and last are enough to look at, because reaches
// only move forwards along an axis, and only those at its ends include padding.
Reach reachOf(const std::vector<Reach>& axis, int first, int count) {
  const Reach start = axis[first];
  const Reach end = axis[first + count - 1];
  return {std::min(start.first, end.first), std::max(start.last, end.last)};
}

// Sets a square to 1 where its pixel differs from a neighbour to the left or above. It has no branch, so that
// it is vectorised.
void markEdges(const float* here, const float* above, int width, std::uint8_t* __restrict squares) {
#pragma clang loop vectorize_width(16)
  for (int x = 1; x < width; ++x) {
    const int differences = static_cast<int>(here[x] != here[x - 1]) | static_cast<int>(here[x] != above[x]) |
                            static_cast<int>(here[x] != above[x - 1]);
    squares[x] = differences != 0 ? 1 : squares[x];
  }
}

}  // namespace

void FlatAreas::reset(const Schedule& schedule, std::size_t mostCells) {
  batch_ = schedule.tile.batch;
  size_ = schedule.tile.size;
  channels_ = schedule.shapes[0].channels;
  largestSquare_ = 0;
  squares_.resize(static_cast<std::size_t>(batch_) * size_.height * size_.width);
  computed_.reserve(mostCells);
  repeated_.reserve(mostCells);
}

FlatAreas::Colour FlatAreas::colourAt(int image, int y, int x) const {
  Colour colour{};
  for (int channel = 0; channel < channels_; ++channel) {
    colour[channel] = input_[((image * channels_ + channel) * size_.height + y) * size_.width + x];
  }
  return colour;
}

void FlatAreas::survey(std::span<const float> input) {
  if (channels_ > std::ssize(Colour{})) return;
  input_ = input;
  const int width = size_.width;
  int largest = 1;
  std::ranges::fill(squares_, 1);
  for (int image = 0; image < batch_; ++image) {
    for (int y = 1; y < size_.height; ++y) {
      std::uint8_t* const row = &squares_[(image * size_.height + y) * width];
      std::fill(row + 1, row + width, kLargestSquare);
      for (int channel = 0; channel < channels_; ++channel) {
        const float* const here = &input[((image * channels_ + channel) * size_.height + y) * width];
        markEdges(here, here - width, width, row);
      }
      const std::uint8_t* const above = row - width;
      for (int x = 1; x < width; ++x) {
        if (row[x] == 1) continue;
        const int side = std::min(1 + std::min({row[x - 1], above[x], above[x - 1]}), kLargestSquare);
        row[x] = static_cast<std::uint8_t>(side);
        largest = std::max(largest, side);
      }
    }
  }
  largestSquare_ = largest;
}

std::optional<FlatAreas::Colour> FlatAreas::colourOver(int image, Reach rows, Reach columns) const {
  if (rows.first < 0 || columns.first < 0) return {};
  const int side = std::max(rows.last - rows.first, columns.last - columns.first) + 1;
  if (squares_[(image * size_.height + rows.last) * size_.width + columns.last] < side) return {};
  return colourAt(image, rows.last, columns.last);
}

std::optional<Cell> FlatAreas::findOriginal(const Epilogue& epilogue, const Cell& cell, Offset origin,
                                            const ReceptiveField& field) {
  const int side = kCell * epilogue.spread;
  const int top = epilogue.rowOf(cell.y);
  const int left = epilogue.columnOf(cell.x);
  if (!epilogue.output.contains(top, left) || !epilogue.output.contains(top + side - 1, left + side - 1))
    return {};
  const auto colour = colourOver(cell.image, reachOf(field.rows, origin.y + top, side),
                                 reachOf(field.columns, origin.x + left, side));
  if (!colour) return {};

  const int phase = top % field.period * field.period + left % field.period;
  constexpr std::uint32_t kGoldenRatio = 0x9E3779B1;
  std::uint32_t hash = 0;
  for (const float sample : *colour) hash = (hash + std::bit_cast<std::uint32_t>(sample)) * kGoldenRatio;
  Original& original = originals_[((hash + phase) * kGoldenRatio) >> 24];
  if (original.phase == phase && original.colour == *colour) return original.cell;
  original = {*colour, phase, cell};
  return {};
}

void FlatAreas::sortCells(const Epilogue& epilogue, int batch, Offset origin, const ReceptiveField& field) {
  computed_.clear();
  repeated_.clear();
  originals_.fill({});
  const bool searches = largestSquare_ >= kCell && !field.rows.empty() && field.period > 0;
  const int height = epilogue.rows();
  const int width = epilogue.columns();
  for (int image = 0; image < batch; ++image) {
    for (int y = 0; y < height; y += kCell) {
      for (int x = 0; x < width; x += kCell) {
        const Cell cell{image, y, x};
        if (const auto original = searches ? findOriginal(epilogue, cell, origin, field) : std::nullopt) {
          repeated_.push_back({cell, *original});
        } else {
          computed_.push_back(cell);
        }
      }
    }
  }
}

void copyCell(const Epilogue& epilogue, const RepeatedCell& repeated) {
  const int side = kCell * epilogue.spread;
  const int floats = side * epilogue.output.pixelStride();
  const auto rowOf = [&](const Cell& cell, int y) {
    return epilogue.output.at(cell.image, epilogue.rowOf(cell.y) + y, epilogue.columnOf(cell.x));
  };
  for (int y = 0; y < side; ++y) copyVectors(rowOf(repeated.original, y), floats, rowOf(repeated.cell, y));
}

}  // namespace kakudai
