#pragma once

#include "kernels/convolution.h"

namespace kakudai {

// A convolution's last step: it applies the epilogue to one row of a cell and stores that.
template <Residual kResidual>
class Finisher {
 public:
  explicit Finisher(const Epilogue& epilogue) : epilogue_(epilogue) {}

  // sums(column, bias, put) calls put(x, sum + bias) for the row's six pixels, with four columns in a sum.
  template <typename Sums>
  [[gnu::always_inline]] void operator()(const Cell& cell, int row, const Sums& sums) const {
    const FeatureMap& output = epilogue_.output;
    const int spread = epilogue_.spread;
    for (int dy = 0; dy < spread; ++dy) {
      const int y = epilogue_.rowOf(cell.y + row, dy);
      for (int dx = 0; dx < spread && y >= 0 && y < output.height; ++dx) {
        const Cell start{cell.image, y, epilogue_.columnOf(cell.x, dx)};
        const int firstColumn = (dy * spread + dx) * output.pixelStride();
        if (output.containsRun(y, start.x, (kCell - 1) * spread + 1)) {
          finishGroup<true>(start, firstColumn, sums);
        } else {
          finishGroup<false>(start, firstColumn, sums);
        }
      }
    }
  }

 private:
  template <bool kInside, typename Sums>
  [[gnu::always_inline]] void finishGroup(const Cell& start, int firstColumn, const Sums& sums) const {
    const int channels = epilogue_.output.pixelStride();
    const int step = epilogue_.spread * channels;
    float* const to = epilogue_.output.at(start.image, start.y, 0);
    const float* const residual =
        kResidual == Residual::None ? nullptr : epilogue_.residual.at(start.image, start.y, 0);
    for (int channel = 0; channel < channels; channel += kLanes) {
      const Float4 slopesLessOne = load(epilogue_.slopesLessOne + channel);
      const Float4 scale = kResidual == Residual::None ? Float4{} : load(epilogue_.residualScale + channel);
      const std::ptrdiff_t first = start.x * channels + channel;
      sums(firstColumn + channel, load(epilogue_.bias + firstColumn + channel), [&](int x, Float4 sum) {
        if (!kInside && !epilogue_.output.contains(start.y, start.x + x * epilogue_.spread)) return;
        const std::ptrdiff_t offset = first + x * step;
        if constexpr (kResidual == Residual::BeforeActivation)
          sum = multiplyAdd(load(residual + offset), scale, sum);
        sum = multiplyAdd(minimum(sum, zero_), slopesLessOne, sum);
        if constexpr (kResidual == Residual::AfterActivation)
          sum = multiplyAdd(load(residual + offset), scale, sum);
        store(to + offset, sum);
      });
    }
  }

  Epilogue epilogue_;         // a copy, so that the compiler knows that stores cannot change it
  Float4 zero_ = hoisted(0);  // against a zero that the compiler sees, `minimum` takes three instructions
};

// Calls a function template with the residual mode as its argument, to keep that test out of loops.
template <typename Function>
void withResidual(Residual residualMode, const Function& function) {
  switch (residualMode) {
    case Residual::None:
      return function.template operator()<Residual::None>();
    case Residual::BeforeActivation:
      return function.template operator()<Residual::BeforeActivation>();
    case Residual::AfterActivation:
      return function.template operator()<Residual::AfterActivation>();
  }
}

}  // namespace kakudai
