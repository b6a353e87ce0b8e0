#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "kernels/feature_map.h"
#include "kernels/gemm.h"

// What the Winograd and the direct convolution have in common.
namespace kakudai {

// Convolutions are computed in square cells: one Winograd F(6×6, 3×3) each.
constexpr int kCell = 6;

// A cell's first pixel, counted before any spreading.
struct Cell {
  int image = 0;
  int y = 0;
  int x = 0;
};

struct FilterShape {
  int inputs = 0;  // a multiple of kLanes
  int columns = 0;
  int kernel = 1;
  int stride = 1;
  // For the direct kernel. Winograd's transforms would magnify an integer product's error about forty times.
  const Multiplier* multiplier = &kFloatMultiplier;
};

enum class Residual : std::uint8_t { None, BeforeActivation, AfterActivation };

// Where a convolution's sums go, and what is done to them on the way.
struct Epilogue {
  FeatureMap output;
  // A transposed or shuffled convolution is an ordinary one with spread² groups of columns: group (dy, dx) of
  // pixel (y, x) lands at (y * spread + dy - shift.y, x * spread + dx - shift.x).
  int spread = 1;
  Offset shift;
  const float* bias = nullptr;  // for each column
  // Each channel's leaky slope, less one: 0 is no activation, -1 is ReLU.
  const float* slopesLessOne = nullptr;
  Residual residualMode = Residual::None;
  FeatureMap residual;
  const float* residualScale = nullptr;

  // The output coordinates of a convolution's pixel in one of its groups.
  [[nodiscard]] int rowOf(int y, int dy = 0) const { return y * spread + dy - shift.y; }
  [[nodiscard]] int columnOf(int x, int dx = 0) const { return x * spread + dx - shift.x; }

  // How many of a convolution's pixels reach the output.
  [[nodiscard]] int rows() const {
    return output.height == 0 ? 0 : divideUp(output.height + shift.y, spread);
  }
  [[nodiscard]] int columns() const {
    return output.width == 0 ? 0 : divideUp(output.width + shift.x, spread);
  }
};

constexpr int kMostInputs = 8;

struct ConvolutionCall {
  FilterShape shape;
  const float* weights = nullptr;  // packed for the kernel that is called
  // Maps of one size, whose channels follow each other.
  std::array<FeatureMap, kMostInputs> inputs;
  int inputCount = 1;
  Offset pad;  // before the input; it is followed by any amount
  Beyond beyond = Beyond::Zeros;
  // A factor for each input channel. Only the direct kernel applies it.
  const float* inputScale = nullptr;
  Epilogue epilogue;
};

// One way to convolve. Filters come as [columns][kernel][kernel][inputs].
struct ConvolutionKernel {
  const char* name;
  std::size_t (*packedSize)(const FilterShape& shape);
  // Packs the block of kBlockColumns columns that starts at `column`.
  void (*pack)(const FilterShape& shape, const float* filter, int column, float* packed);
  // The most cells that one call of `run` takes, and the floats of scratch memory that it needs.
  int (*cellsPerCall)(const FilterShape& shape);
  std::size_t (*scratchSize)(const FilterShape& shape);
  std::int64_t (*multiplyAddsPerCell)(const FilterShape& shape);
  void (*run)(const ConvolutionCall& call, std::span<const Cell> cells, float* scratch);
};

// Winograd's kernel takes a filter in pieces of 3×3, so many along each side.
constexpr int winogradPieces(const FilterShape& shape) { return divideUp(shape.kernel, 3); }
constexpr int winogradDepth(const FilterShape& shape) {
  return winogradPieces(shape) * winogradPieces(shape) * shape.inputs;
}

// For a stride of 1, and at most this depth and so many columns. RealPLKSR's 17×17 filters are the deepest.
constexpr int kMostWinogradChannels = 576;
extern const ConvolutionKernel kWinograd;
extern const ConvolutionKernel kDirect;

}  // namespace kakudai
