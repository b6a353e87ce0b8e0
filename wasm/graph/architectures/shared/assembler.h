#pragma once

#include <array>

#include "graph/architectures/shared/weights.h"
#include "graph/builder.h"
#include "graph/rewrites/channel_layers.h"

namespace kakudai::checkpoint {

// Of the pictures that most networks are trained on, for red, green and blue.
constexpr std::array kUsualMean{0.4488F, 0.4371F, 0.4040F};

// Builds a graph from PyTorch's layers, with the weights that lie under their names.
class Assembler {
 public:
  // `channels` are those that the network takes: 1, 3 or 4.
  Assembler(Weights& weights, const NodeSink& sink, int channels);

  [[nodiscard]] Weights& weights() const { return weights_; }
  [[nodiscard]] ValueId input() const { return input_; }
  [[nodiscard]] int channelsOf(ValueId x) const { return builder_.shape(x).channels; }

  ValueId add(Operation operation, std::vector<ValueId> inputs) {
    builder_.drain(sink_);
    return builder_.add(std::move(operation), std::move(inputs));
  }
  ValueId combine(Binary::Kind kind, ValueId x, std::vector<float> numbers) {
    return builder_.combine(kind, x, std::move(numbers));
  }
  ValueId convolve(Filter filter, ValueId x) { return add(Convolution{std::move(filter)}, {x}); }
  ValueId convolve(const std::string& layer, ValueId x) { return convolve(weights_.filter(layer), x); }
  ValueId activate(Activation::Kind kind, ValueId x) { return add(Activation{kind}, {x}); }
  ValueId leaky(std::vector<float> slopes, ValueId x) {
    return add(Activation{Activation::Kind::Leaky, std::move(slopes)}, {x});
  }
  ValueId sum(ValueId a, ValueId b) { return add(Binary{Binary::Kind::Add}, {a, b}); }
  ValueId product(ValueId a, ValueId b) { return add(Binary{Binary::Kind::Multiply}, {a, b}); }
  ValueId times(float factor, ValueId x) { return combine(Binary::Kind::Multiply, x, {factor}); }
  ValueId plus(float term, ValueId x) { return combine(Binary::Kind::Add, x, {term}); }
  ValueId repeatPixels(int factor, ValueId x) {
    return factor == 1 ? x : add(Resize{Resize::Kind::Nearest, factor}, {x});
  }
  ValueId repeatChannels(int repeats, ValueId x) { return kakudai::repeatChannels(builder_, x, repeats); }
  // The pixel shuffle that leaves so many channels.
  ValueId shuffleTo(int channels, ValueId x);
  ValueId layerNorm(const std::string& layer, float epsilon, ValueId x);
  ValueId groupNorm(const std::string& layer, int groups, float epsilon, ValueId x);

  // Gives the value that is the picture.
  ValueId finish(ValueId output);

 private:
  Weights& weights_;
  const NodeSink& sink_;
  int channels_;
  GraphBuilder builder_;
  ValueId input_;
};

// The side of the squares of pixels that a shuffle trades for channels.
int shuffleFactor(int manyChannels, int fewChannels);

// A convolution for some of a filter's outputs. Splitting its weights costs nothing, unlike splitting its
// map.
Filter someOutputs(const Filter& filter, int first, int count);

// Gives a filter the outputs of another with the same inputs too.
void appendOutputs(Filter& filter, const Filter& more);

}  // namespace kakudai::checkpoint
