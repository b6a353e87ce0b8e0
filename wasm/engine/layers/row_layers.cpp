// The operators whose kernel makes one row of its output at a time.
#include <stdexcept>

#include "engine/layers/row_stage.h"
#include "engine/layers/slopes.h"
#include "kernels/channel_filters.h"
#include "kernels/rearrange.h"
#include "schedule/lowered_filter.h"

namespace kakudai {
namespace {

struct RowCall {
  const Workspace& workspace;
  const Step& step;
  Rect part;  // of the result
  const FeatureMap& output;
  RowIndex row;

  [[nodiscard]] Rect partRead(std::size_t index = 0) const {
    return workspace.plan->schedule.partRead(step.inputs[index], step.window, part);
  }
  [[nodiscard]] FeatureMap input(std::size_t index = 0) const {
    return workspace.arena.map(step.inputs[index], partRead(index));
  }
  [[nodiscard]] Taps taps() const {
    const Window& window = step.window;
    const Rect read = partRead();
    return {window.taps,
            window.stride,
            window.spread,
            {window.firstTap(part.y) - read.y, window.firstTap(part.x) - read.x},
            {(part.y + window.shift) % window.spread, (part.x + window.shift) % window.spread}};
  }
};

using RowKernel = std::function<void(const RowCall& call)>;

class RowLayer : public Layer {
 public:
  RowLayer(const LayerSource& source, RowKernel kernel) : step_(source.step), kernel_(std::move(kernel)) {}

  [[nodiscard]] Stages makeStages(const Schedule& schedule) const override {
    const Rect part = schedule.regions[step_.result].computed();
    return listStages(std::make_unique<RowStage>(
        Operand{step_.result}, part,
        [this, part](const Workspace& workspace, const FeatureMap& output, RowIndex row) {
          kernel_({workspace, step_, part, output, row});
        }));
  }

 private:
  const Step& step_;
  RowKernel kernel_;
};

std::unique_ptr<Layer> byRows(const LayerSource& source, RowKernel kernel) {
  return std::make_unique<RowLayer>(source, std::move(kernel));
}

Arithmetic arithmeticOf(Binary::Kind kind) {
  switch (kind) {
    case Binary::Kind::Subtract:
      return Arithmetic::Subtract;
    case Binary::Kind::Multiply:
      return Arithmetic::Multiply;
    case Binary::Kind::Divide:
      return Arithmetic::Divide;
    case Binary::Kind::Add:
      break;
  }
  return Arithmetic::Add;
}

}  // namespace

std::unique_ptr<Layer> makeLayer(const Constant& constant, const LayerSource& source) {
  return byRows(source, [&](const RowCall& call) {
    interleaveRow(constant.values.data(), {1, 1}, {}, call.output, call.row);
  });
}

std::unique_ptr<Layer> makeLayer(const Activation& activation, const LayerSource& source) {
  if (source.step.linears) return makePerceptron(source);
  const bool leaky = activation.kind == Activation::Kind::Leaky;
  auto slopes = leaky ? packSlopes(activation, source.channels) : std::vector<float>();
  return byRows(source, [&activation, slopes = std::move(slopes)](const RowCall& call) {
    switch (activation.kind) {
      case Activation::Kind::Leaky:
        return leakyRow(call.input(), slopes.data(), call.output, call.row);
      case Activation::Kind::Sigmoid:
        return sigmoidRow(call.input(), call.output, call.row);
      case Activation::Kind::Swish:
        return swishRow(call.input(), call.output, call.row);
      case Activation::Kind::Tanh:
        return tanhRow(call.input(), call.output, call.row);
      case Activation::Kind::Erf:
        return erfRow(call.input(), call.output, call.row);
      case Activation::Kind::Gelu:
        return geluRow(call.input(), call.output, call.row);
      case Activation::Kind::Clip:
        return clipRow(call.input(), activation.low, activation.high, call.output, call.row);
    }
  });
}

std::unique_ptr<Layer> makeLayer(const Binary& binary, const LayerSource& source) {
  return byRows(source, [arithmetic = arithmeticOf(binary.kind)](const RowCall& call) {
    combineRow(arithmetic, call.input(0), call.input(1), call.output, call.row);
  });
}

std::unique_ptr<Layer> makeLayer(const Crop& /*crop*/, const LayerSource& /*source*/) {
  throw std::logic_error("A crop is part of an operand, and never a step.");
}

std::unique_ptr<Layer> makeLayer(const Concat& /*concat*/, const LayerSource& source) {
  return byRows(source, [](const RowCall& call) {
    int firstChannel = 0;
    for (std::size_t index = 0; index < call.step.inputs.size(); ++index) {
      const FeatureMap part = call.input(index);
      copyChannelsRow(part, firstChannel, call.output, call.row);
      firstChannel += part.channels;
    }
  });
}

std::unique_ptr<Layer> makeLayer(const PixelShuffle& shuffle, const LayerSource& source) {
  return byRows(
      source, [&](const RowCall& call) { shuffleRow(call.input(), shuffle.factor, call.output, call.row); });
}

std::unique_ptr<Layer> makeLayer(const PixelUnshuffle& unshuffle, const LayerSource& source) {
  return byRows(source, [&](const RowCall& call) {
    unshuffleRow(call.input(), unshuffle.factor, call.output, call.row);
  });
}

std::unique_ptr<Layer> makeLayer(const Resize& resize, const LayerSource& source) {
  return byRows(source, [&resize, weights = resize.weights()](const RowCall& call) {
    if (resize.kind == Resize::Kind::Nearest)
      return repeatRow(call.input(), resize.factor, call.taps().shift, call.output, call.row);
    resampleRow(call.input(), call.taps(), weights.data(), call.output, call.row);
  });
}

std::unique_ptr<Layer> makeLayer(const DepthwiseConvolution& filter, const LayerSource& source) {
  return byRows(source, [numbers = lowerDepthwise(filter, kLanes),
                         beyond = beyondOf(filter.padding)](const RowCall& call) {
    depthwiseRow(call.input(), call.taps(), numbers.data(), beyond, call.output, call.row);
  });
}

std::unique_ptr<Layer> makeLayer(const AveragePool& pool, const LayerSource& source) {
  return byRows(source,
                [&](const RowCall& call) { poolRow(call.input(), pool.factor, call.output, call.row); });
}

std::unique_ptr<Layer> makeLayer(const LayerNorm& norm, const LayerSource& source) {
  LayerNorm padded = norm;
  for (std::vector<float>* numbers : padded.numbers()) numbers->resize(roundUp(source.channels, kLanes));
  return byRows(source, [padded = std::move(padded)](const RowCall& call) {
    normaliseRow(call.input(), {padded.gain.data(), padded.bias.data(), padded.epsilon}, call.output,
                 call.row);
  });
}

}  // namespace kakudai
