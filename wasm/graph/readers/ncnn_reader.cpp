#include "graph/readers/ncnn_reader.h"

#include <algorithm>
#include <array>
#include <cfloat>
#include <initializer_list>
#include <map>
#include <string>
#include <utility>

#include "graph/bounds.h"
#include "graph/builder.h"
#include "graph/model_error.h"
#include "graph/readers/ncnn_files.h"
#include "graph/readers/pending_pad.h"
#include "graph/rewrites/compound_layers.h"
#include "graph/rewrites/grouped_filter.h"
#include "graph/rewrites/picture_form.h"

// The numbered keys are those of ncnn's docs/developer-guide/operators.md.
namespace kakudai {
namespace {

using ncnn::Layer;

// ncnn's mark for "work it out": same-size padding, the end of an axis, a scale from another input.
constexpr int automatic = -233;

[[noreturn]] void refuse(const Layer& layer) {
  throw UnsupportedModel("it uses a " + printable(layer.type) + " layer in a way that is not supported");
}

// Refuses the layer if any of these keys is set to something else.
void requireKeys(const Layer& layer, std::initializer_list<int> keys, int value) {
  if (std::ranges::any_of(keys, [&](int key) { return layer.integer(key, value) != value; })) refuse(layer);
}

Activation leaky(double slope) { return {Activation::Kind::Leaky, {static_cast<float>(slope)}}; }

Activation clip(double low, double high) {
  return {Activation::Kind::Clip, {}, static_cast<float>(low), static_cast<float>(high)};
}

int kernelSize(const Layer& layer) {
  return checkedSize(layer.number(1), 1, bounds::kernel, "a layer's kernel size");
}

int outputCount(const Layer& layer) {
  return checkedSize(layer.number(0), 1, bounds::channels, "a layer's number of channels");
}

// The file does not say what the input has, but the first convolution does.
int inputChannels(const std::vector<Layer>& layers) {
  int unshuffled = 1;
  for (const Layer& layer : layers) {
    if (layer.type == "Reorg")
      unshuffled = checkedSize(layer.number(0, 1), 1, bounds::factor, "a layer's factor");
    if (layer.type != "Convolution" && layer.type != "Deconvolution") continue;
    const int side = kernelSize(layer) * unshuffled;
    const int channels = layer.integer(6) / outputCount(layer) / side / side;
    return channels == 1 || channels == kRgbaChannels ? channels : 3;
  }
  return 3;
}

class NcnnReader {
 public:
  NcnnReader(int channels, std::string_view bin)
      : builder_(std::min(channels, 3)), weights_(bin), channels_(channels) {}

  Graph read(const std::vector<Layer>& layers) && {
    ValueId last = 0;
    for (const Layer& layer : layers) {
      inputs_.clear();
      pad_ = {};
      for (const std::string_view name : layer.inputs) {
        if (!blobs_.contains(name))
          throw BadModel("a layer reads " + printable(name) + ", which none has made");
        inputs_.push_back(blobs_[name].value);
        pad_ = blobs_[name].pad;
        if (pad_.pixels > 0 && !layer.type.starts_with("Convolution") && layer.type != "Split")
          throw UnsupportedModel("it has a \"Padding\" layer that no convolution follows");
      }
      last = inputs_.empty() ? source(layer) : translate(layer);
      for (const std::string_view name : layer.outputs) blobs_[name] = {last, pad_};
    }
    if (!weights_.finished()) throw BadModel("the .bin file is too long for its .param file");
    if (pad_.pixels > 0) refuse(layers.back());
    last = dropAlpha(builder_, last, channels_);
    return std::move(builder_).finish(last);
  }

 private:
  ValueId source(const Layer& layer) {
    if (layer.type == "Input") {
      if (std::exchange(hasInput_, true)) throw UnsupportedModel("it has more than one input");
      return addOpaqueAlpha(builder_, 0, channels_);
    }
    if (layer.type != "MemoryData") refuse(layer);
    const bool isVector = layer.integer(1) == 0 && layer.integer(2) == 0;
    if (!isVector) requireKeys(layer, {0, 1}, 1);
    const int count = std::max(1, layer.integer(isVector ? 0 : 2));
    return builder_.add(Constant{layer.integer(21, 1) == 0 ? weights_.tagged(count) : weights_.plain(count)},
                        {});
  }

  ValueId translate(const Layer& layer) {
    const std::string_view type = layer.type;
    if (type == "Split" || type == "Noop") return inputs_.front();
    if (type == "Padding") return pad(layer);
    if (type == "Convolution") return convolution(layer, 1);
    if (type == "ConvolutionDepthWise")
      return convolution(layer, checkedSize(layer.number(7, 1), 1, bounds::channels, "a layer's groups"));
    if (type == "Deconvolution") return activated(layer, add(Deconvolution{filter(layer)}));
    if (type == "InnerProduct") return activated(layer, innerProduct(layer));
    if (type == "ReLU") return add(leaky(layer.number(0)));
    if (type == "PReLU") return add(Activation{Activation::Kind::Leaky, weights_.plain(layer.integer(0))});
    if (type == "Sigmoid") return add(Activation{Activation::Kind::Sigmoid, {}});
    if (type == "Swish") return add(Activation{Activation::Kind::Swish, {}});
    if (type == "GELU")
      return layer.integer(0) == 0 ? add(Activation{Activation::Kind::Gelu, {}})
                                   : addApproximateGelu(builder_, inputs_.front());
    if (type == "TanH") return add(Activation{Activation::Kind::Tanh, {}});
    if (type == "Clip") return add(clip(layer.number(0, -FLT_MAX), layer.number(1, FLT_MAX)));
    if (type == "BinaryOp") return binary(layer);
    if (type == "Eltwise") return elementwise(layer);
    if (type == "Scale") return scale(layer);
    if (type == "Crop") return crop(layer);
    if (type == "Interp") return interpolation(layer);
    return rearrangement(layer);
  }

  ValueId rearrangement(const Layer& layer) {
    if (layer.type == "Concat") {
      if (layer.integer(0) != 0 && layer.integer(0) != -3) refuse(layer);
      return add(Concat{});
    }
    if (layer.type == "PixelShuffle" || layer.type == "Reorg") {
      requireKeys(layer, {1}, 0);
      const int factor = layer.integer(0, 1);
      return layer.type == "Reorg" ? add(PixelUnshuffle{factor}) : add(PixelShuffle{factor});
    }
    if (layer.type == "Pooling") {
      if (layer.integer(0) != 1 || layer.integer(4) != 1) refuse(layer);
      return add(GlobalAverage{});
    }
    if ((layer.type == "Flatten" || layer.type == "Reshape") && !inputShape().spatial) return inputs_.front();
    throw UnsupportedModel("it has a " + printable(layer.type) + " layer, which is not supported");
  }

  ValueId add(Operation operation) { return builder_.add(std::move(operation), inputs_); }

  [[nodiscard]] Shape inputShape() const { return builder_.shape(inputs_.front()); }

  Filter filter(const Layer& layer) {
    Filter result{inputShape().channels,
                  outputCount(layer),
                  kernelSize(layer),
                  layer.integer(3, 1),
                  layer.integer(4),
                  {},
                  {}};
    requireKeys(layer, {11}, result.kernel);
    requireKeys(layer, {13}, result.stride);
    requireKeys(layer, {14, 15, 16}, result.pad);
    requireKeys(layer, {2, 12}, 1);              // dilation
    requireKeys(layer, {8, 18, 19, 20, 21}, 0);  // int8, the padding's value, a set output size
    if (result.pad == automatic && result.stride == 1 && result.kernel % 2 == 1)
      result.pad = result.kernel / 2;
    result.weights = weights_.tagged(layer.integer(6));
    if (layer.integer(5) != 0) result.bias = weights_.plain(result.outputs);
    return result;
  }

  ValueId pad(const Layer& layer) {
    requireKeys(layer, {5, 6, 7, 8}, 0);  // another value than 0, more channels
    const int pixels = checkedSize(layer.number(0), 0, bounds::kernel, "a layer's padding");
    if (layer.integer(1) != pixels || layer.integer(2) != pixels || layer.integer(3) != pixels) refuse(layer);
    pad_ = {pixels, static_cast<Padding>(checkedSize(layer.number(4), 0, 2, "a layer's padding"))};
    return inputs_.front();
  }

  ValueId convolution(const Layer& layer, int groups) {
    Filter own = filter(layer);
    if (own.inputs % groups != 0 || !std::exchange(pad_, {}).moveInto(own)) refuse(layer);
    own.inputs /= groups;
    return activated(layer, add(groupedConvolution(std::move(own), groups)));
  }

  ValueId innerProduct(const Layer& layer) {
    if (inputShape().spatial) refuse(layer);
    requireKeys(layer, {8}, 0);
    Filter result{inputShape().channels, outputCount(layer), 1, 1, 0, weights_.tagged(layer.integer(2)), {}};
    if (layer.integer(1) != 0) result.bias = weights_.plain(result.outputs);
    return add(Convolution{std::move(result)});
  }

  ValueId activated(const Layer& layer, ValueId value) {
    const int kind = layer.integer(9);
    const std::vector<float> settings = layer.array(10);
    if (kind == 0) return value;
    if (kind == 1) return builder_.add(leaky(0), {value});
    if (kind == 2 && settings.size() == 1) return builder_.add(leaky(settings[0]), {value});
    if (kind == 3 && settings.size() == 2) return builder_.add(clip(settings[0], settings[1]), {value});
    if (kind == 4) return builder_.add(Activation{Activation::Kind::Sigmoid, {}}, {value});
    refuse(layer);
  }

  ValueId binary(const Layer& layer) {
    if (layer.integer(1) != 0)
      inputs_.push_back(builder_.add(Constant{{static_cast<float>(layer.number(2))}}, {}));
    const int kind = layer.integer(0);
    if (kind == 7 || kind == 8) std::ranges::reverse(inputs_);
    if (kind == 0) return add(Binary{Binary::Kind::Add});
    if (kind == 1 || kind == 7) return add(Binary{Binary::Kind::Subtract});
    if (kind == 2) return add(Binary{Binary::Kind::Multiply});
    if (kind == 3 || kind == 8) return add(Binary{Binary::Kind::Divide});
    refuse(layer);
  }

  ValueId elementwise(const Layer& layer) {
    const bool sums = layer.integer(0) == 1;
    if (!sums && layer.integer(0) != 0) refuse(layer);
    const std::vector<float> coefficients = sums ? layer.array(1) : std::vector<float>{};
    if (!coefficients.empty() && coefficients.size() != inputs_.size()) refuse(layer);
    for (size_t index = 0; index < coefficients.size(); ++index) {
      if (coefficients[index] == 1) continue;
      inputs_[index] = builder_.combine(Binary::Kind::Multiply, inputs_[index], {coefficients[index]});
    }
    ValueId result = inputs_.front();
    for (size_t index = 1; index < inputs_.size(); ++index) {
      result =
          builder_.add(Binary{sums ? Binary::Kind::Add : Binary::Kind::Multiply}, {result, inputs_[index]});
    }
    return result;
  }

  ValueId scale(const Layer& layer) {
    const int count = layer.integer(0);
    if (count == automatic) return add(Binary{Binary::Kind::Multiply});
    const ValueId scaled = builder_.combine(Binary::Kind::Multiply, inputs_.front(), weights_.plain(count));
    return layer.integer(1) == 0 ? scaled
                                 : builder_.combine(Binary::Kind::Add, scaled, weights_.plain(count));
  }

  ValueId crop(const Layer& layer) {
    return builder_.add(inputs_.size() == 2 ? cropToMatch(layer) : cropBySlices(layer), {inputs_.front()});
  }

  [[nodiscard]] Crop cropToMatch(const Layer& layer) const {
    const Shape input = inputShape();
    const Shape target = builder_.shape(inputs_.back());
    if (input.channels != target.channels || layer.integer(2) != 0) refuse(layer);
    const int top = checkedSize(layer.number(1), 0, bounds::side, "a layer's crop");
    const int left = checkedSize(layer.number(0), 0, bounds::side, "a layer's crop");
    return {top, left, input.height - target.height - top, input.width - target.width - left};
  }

  static Crop cropBySlices(const Layer& layer) {
    const std::vector<float> starts = layer.array(9);
    const std::vector<float> ends = layer.array(10);
    const std::vector<float> axes = layer.array(11);
    if (axes.empty() || starts.size() != axes.size() || ends.size() != axes.size()) refuse(layer);
    Crop result;
    for (size_t index = 0; index < axes.size(); ++index) {
      const bool vertical = axes[index] == 1 || axes[index] == -2;
      if (!vertical && axes[index] != 2 && axes[index] != -1) refuse(layer);
      const bool toTheEnd = ends[index] == automatic || ends[index] > bounds::side;
      (vertical ? result.top : result.left) = checkedSize(starts[index], 0, bounds::side, "a layer's crop");
      (vertical ? result.bottom : result.right) =
          toTheEnd ? 0 : checkedSize(-ends[index], 1, bounds::side, "a layer's crop");
    }
    return result;
  }

  ValueId interpolation(const Layer& layer) {
    constexpr std::array kinds{Resize::Kind::Nearest, Resize::Kind::Bilinear, Resize::Kind::Bicubic};
    const int kind = layer.integer(0);
    if (kind < 1 || kind > 3 || layer.number(1, 1) != layer.number(2, 1)) refuse(layer);
    requireKeys(layer, {3, 4, 5, 6}, 0);  // a set output size, aligned corners
    return add(Resize::by(kinds.at(kind - 1), layer.number(1, 1)));
  }

  struct Blob {
    ValueId value = 0;
    PendingPad pad;
  };

  GraphBuilder builder_;
  ncnn::Weights weights_;
  int channels_;
  std::map<std::string_view, Blob> blobs_;
  // Of the layer at hand.
  std::vector<ValueId> inputs_;
  PendingPad pad_;
  bool hasInput_ = false;
};

}  // namespace

Graph readNcnn(std::string_view param, std::string_view bin) {
  const std::vector<Layer> layers = ncnn::parseParam(param);
  return NcnnReader(inputChannels(layers), bin).read(layers);
}

}  // namespace kakudai
