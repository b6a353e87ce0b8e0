#pragma once

// Every operation straight from its definition, in double precision: the oracle for the engine.
#include <algorithm>
#include <cmath>
#include <vector>

#include "graph/graph.h"
#include "graph/overloaded.h"
#include "graph/shapes.h"

namespace naive {

using namespace kakudai;

struct Tensor {
  int batch = 1;
  Shape shape;
  std::vector<double> values;

  // A dimension of 1 is broadcast.
  [[nodiscard]] double at(int image, int channel, int y, int x) const {
    return values[((image % batch * shape.channels + channel % shape.channels) * shape.height +
                   y % shape.height) *
                      shape.width +
                  x % shape.width];
  }
  [[nodiscard]] bool contains(int y, int x) const {
    return y >= 0 && y < shape.height && x >= 0 && x < shape.width;
  }
};

struct Place {
  int image, channel, y, x;
};

// source(position, tap) is the input coordinate that a tap reads, or -1.
template <typename Source>
double filterAt(const Filter& filter, const Tensor& input, Place place, const Source& source,
                int firstInput = 0) {
  double sum = filter.bias[place.channel];
  const auto padded = [&](int at, int length) {
    if (filter.padding == Padding::Reflect) at = std::min(std::abs(at), 2 * (length - 1) - std::abs(at));
    return filter.padding == Padding::Zeros ? at : std::clamp(at, 0, length - 1);
  };
  for (int ky = 0; ky < filter.kernel; ++ky) {
    for (int kx = 0; kx < filter.kernel; ++kx) {
      const int y = padded(source(place.y, ky), input.shape.height);
      const int x = padded(source(place.x, kx), input.shape.width);
      for (int channel = 0; input.contains(y, x) && channel < filter.inputs; ++channel) {
        sum +=
            input.at(place.image, firstInput + channel, y, x) *
            filter.weights[((place.channel * filter.inputs + channel) * filter.kernel + ky) * filter.kernel +
                           kx];
      }
    }
  }
  return sum;
}

inline double activate(const Activation& activation, double x, int channel) {
  switch (activation.kind) {
    case Activation::Kind::Leaky:
      return x >= 0 ? x : x * activation.slopes[channel % activation.slopes.size()];
    case Activation::Kind::Sigmoid:
      return 1 / (1 + std::exp(-x));
    case Activation::Kind::Swish:
      return x / (1 + std::exp(-x));
    case Activation::Kind::Tanh:
      return std::tanh(x);
    case Activation::Kind::Erf:
      return std::erf(x);
    case Activation::Kind::Gelu:
      return x * (1 + std::erf(x / std::sqrt(2.0))) / 2;
    case Activation::Kind::Mish:
      return x * std::tanh(std::log1p(std::exp(x)));
    case Activation::Kind::Root:
      return std::sqrt(std::max(x, 0.0));
    case Activation::Kind::Clip:
      break;
  }
  return std::clamp<double>(x, activation.low, activation.high);
}

inline double combine(Binary::Kind kind, double a, double b) {
  if (kind == Binary::Kind::Add) return a + b;
  if (kind == Binary::Kind::Subtract) return a - b;
  return kind == Binary::Kind::Multiply ? a * b : a / b;
}

inline double resizeAt(const Resize& resize, const Tensor& input, Place place) {
  const auto weight = [&](int position, int source) {
    const double d = std::abs((position + 0.5) * resize.divisor / resize.factor - 0.5 - source);
    if (resize.kind == Resize::Kind::Nearest) return position / resize.factor == source ? 1.0 : 0.0;
    if (resize.kind == Resize::Kind::Bilinear) return std::max(1 - d, 0.0);
    if (d < 1) return 1.25 * d * d * d - 2.25 * d * d + 1;
    return d < 2 ? -0.75 * (d * d * d - 5 * d * d + 8 * d - 4) : 0.0;
  };
  double sum = 0;
  const int row = place.y * resize.divisor / resize.factor;
  const int column = place.x * resize.divisor / resize.factor;
  for (int y = row - 2; y <= row + 2 + resize.divisor; ++y) {
    for (int x = column - 2; x <= column + 2 + resize.divisor; ++x) {
      sum += weight(place.y, y) * weight(place.x, x) *
             input.at(place.image, place.channel, std::clamp(y, 0, input.shape.height - 1),
                      std::clamp(x, 0, input.shape.width - 1));
    }
  }
  return sum;
}

inline double sampleAt(const OffsetSample& op, const Tensor& input, const Tensor& offsets, Place p) {
  const int f = op.factor;
  const int group = p.channel / (input.shape.channels / op.groups);
  const auto position = [&](int axis, int own, int length) {
    const double offset =
        offsets.at(p.image, ((axis * op.groups + group) * f + p.y % f) * f + p.x % f, p.y / f, p.x / f);
    const double reach = OffsetSample::kReach;
    return std::clamp(own + std::clamp(offset, -reach, reach), 0.0, length - 1.0);
  };
  const double column = position(0, p.x / f, input.shape.width);
  const double row = position(1, p.y / f, input.shape.height);
  double sum = 0;
  for (auto y = static_cast<int>(row); y < row + 1; ++y) {
    for (auto x = static_cast<int>(column); x < column + 1; ++x)
      sum += (1 - std::abs(row - y)) * (1 - std::abs(column - x)) * input.at(p.image, p.channel, y, x);
  }
  return sum;
}

inline double meanOf(const Tensor& input, int channel) {
  double sum = 0;
  for (int image = 0; image < input.batch; ++image) {
    for (int y = 0; y < input.shape.height; ++y) {
      for (int x = 0; x < input.shape.width; ++x) sum += input.at(image, channel, y, x);
    }
  }
  return sum / input.batch / input.shape.height / input.shape.width;
}

inline double poolAt(int factor, const Tensor& input, Place p) {
  double sum = 0;
  for (int tap = 0; tap < factor * factor; ++tap)
    sum += input.at(p.image, p.channel, p.y * factor + tap / factor, p.x * factor + tap % factor);
  return sum / factor / factor;
}

inline double normaliseAt(const LayerNorm& norm, const Tensor& input, Place p) {
  const int channels = input.shape.channels;
  double mean = 0;
  double variance = 0;
  for (int c = 0; c < channels; ++c) mean += input.at(p.image, c, p.y, p.x) / channels;
  for (int c = 0; c < channels; ++c)
    variance += std::pow(input.at(p.image, c, p.y, p.x) - mean, 2) / channels;
  return (input.at(p.image, p.channel, p.y, p.x) - mean) / std::sqrt(variance + norm.epsilon) *
             norm.gamma[p.channel] +
         norm.beta[p.channel];
}

inline double attendAt(const WindowAttention& op, const Tensor& input, Place p) {
  const int shift = op.shifted ? 3 : 0;
  const int top = (p.y + shift) / 6 * 6 - shift;
  const int left = (p.x + shift) / 6 * 6 - shift;
  const int head = p.channel / op.depth;
  const int channels = op.heads * op.depth;
  double peak = -INFINITY;
  double total = 0;
  double sum = 0;
  for (int key = 0; key < 36; ++key) {
    const int y = top + key / 6;
    const int x = left + key % 6;
    if (!input.contains(y, x)) continue;
    double score = op.bias[(head * 36 + (p.y - top) * 6 + p.x - left) * 36 + key];
    for (int c = head * op.depth; c < (head + 1) * op.depth; ++c) {
      score += op.scale * input.at(p.image, c, p.y, p.x) * input.at(p.image, channels + c, y, x);
    }
    const double fading = std::exp(peak - std::max(peak, score));
    peak = std::max(peak, score);
    total = total * fading + std::exp(score - peak);
    sum = sum * fading + std::exp(score - peak) * input.at(p.image, 2 * channels + p.channel, y, x);
  }
  return sum / total;
}

inline double attendAt(const SpatialAttention& op, const Tensor& input, Place p) {
  const int top = (p.y + op.down.shift) / op.down.side * op.down.side - op.down.shift;
  const int left = (p.x + op.across.shift) / op.across.side * op.across.side - op.across.shift;
  const int longer = std::max(op.down.side, op.across.side);
  const int head = p.channel / op.depth;
  const int channels = op.heads * op.depth;
  const int rows = op.down.side - 1 + op.overlap;
  const int columns = op.across.side - 1 + op.overlap;
  double total = 0;
  double sum = 0;
  for (int y = top - op.overlap; y < top + op.down.side + op.overlap; ++y) {
    for (int x = left - op.overlap; x < left + op.across.side + op.overlap; ++x) {
      const bool isFilled = y >= 0 && x >= 0 && y < roundUp(input.shape.height, longer) &&
                            x < roundUp(input.shape.width, longer);
      if (op.overlap == 0 && !isFilled) continue;
      const auto at = [&](int channel) {
        return input.contains(y, x) ? input.at(p.image, channel, y, x) : 0;
      };
      double score =
          op.bias[(head * (2 * rows + 1) + p.y - y + rows) * (2 * columns + 1) + p.x - x + columns];
      for (int c = head * op.depth; c < (head + 1) * op.depth; ++c)
        score += input.at(p.image, c, p.y, p.x) * at(channels + c);
      total += std::exp(score);
      sum += std::exp(score) * at(2 * channels + p.channel);
    }
  }
  return sum / total;
}

// For a query's channel, the share of each key of its head, over these pixels.
inline std::vector<double> sharesOf(const ChannelHeads& op, const Tensor& input, int query,
                                    const std::vector<Place>& pixels) {
  const auto dot = [&](int first, int second) {
    double sum = 0;
    for (const Place p : pixels)
      sum += input.at(p.image, first, p.y, p.x) * input.at(p.image, second, p.y, p.x);
    return sum;
  };
  const auto norm = [&](int channel) { return std::max(std::sqrt(dot(channel, channel)), 1e-12); };
  const int head = query / op.depth;
  std::vector<double> shares(op.depth);
  double total = 0;
  for (int index = 0; index < op.keys; ++index) {
    const int key = op.channels() + head * op.depth + index;
    total += shares[index] = std::exp(op.temperatures[head] * dot(query, key) / norm(query) / norm(key));
  }
  for (double& share : shares) share /= total;
  return shares;
}

inline double shareAt(const ChannelShares& op, const Tensor& input, int channel) {
  const int matrix = channel / op.depth / op.depth;
  const int place = matrix / op.heads();
  std::vector<Place> pixels;
  for (int image = 0; image < input.batch; ++image) {
    for (int y = place / op.side; y < input.shape.height; y += op.side) {
      for (int x = place % op.side; x < input.shape.width; x += op.side) pixels.push_back({image, 0, y, x});
    }
  }
  return sharesOf(op, input, matrix % op.heads() * op.depth + channel % op.depth,
                  pixels)[channel / op.depth % op.depth];
}

inline double mixAt(const ChannelMix& op, const Tensor& input, const Tensor& shares, Place p) {
  const int place = p.y % op.side * op.side + p.x % op.side;
  double sum = 0;
  for (int index = 0; index < op.depth; ++index) {
    const int key = p.channel / op.depth * op.depth + index;
    sum += shares.values[(place * input.shape.channels + key) * op.depth + p.channel % op.depth] *
           input.at(p.image, key, p.y, p.x);
  }
  return sum;
}

inline double attendAt(const WindowChannelAttention& op, const Tensor& input, Place p) {
  std::vector<Place> pixels(op.side * op.side);
  for (int index = 0; index < op.side * op.side; ++index)
    pixels[index] = {p.image, 0, floorTo(p.y, op.side) + index / op.side,
                     floorTo(p.x, op.side) + index % op.side};
  const std::vector<double> shares = sharesOf(op, input, p.channel, pixels);
  double sum = 0;
  for (int key = 0; key < op.depth; ++key)
    sum += shares[key] * input.at(p.image, 2 * op.channels() + floorTo(p.channel, op.depth) + key, p.y, p.x);
  return sum;
}

inline double shuffleAt(const GridShuffle& op, const Tensor& input, Place p) {
  const auto source = [&](int at, int length) {
    const int part = length / op.side;
    return op.undoes ? at % part * op.side + at / part : at % op.side * part + at / op.side;
  };
  return input.at(p.image, p.channel, source(p.y, input.shape.height), source(p.x, input.shape.width));
}

inline double peakAt(const MaxPool& op, const Tensor& input, Place p) {
  double peak = -HUGE_VAL;
  for (int y = p.y * op.stride; y < p.y * op.stride + op.kernel; ++y) {
    for (int x = p.x * op.stride; x < p.x * op.stride + op.kernel; ++x) {
      if (input.contains(y, x)) peak = std::max(peak, input.at(p.image, p.channel, y, x));
    }
  }
  return peak;
}

inline double stretchAt(const Shape& like, const Tensor& input, Place p) {
  const auto weight = [](int pixel, int at, int from, int to) {
    return std::max(1 - std::abs(std::clamp((at + 0.5) * from / to - 0.5, 0.0, from - 1.0) - pixel), 0.0);
  };
  double sum = 0;
  for (int y = 0; y < input.shape.height; ++y) {
    for (int x = 0; x < input.shape.width; ++x) {
      sum += weight(y, p.y, input.shape.height, like.height) * weight(x, p.x, input.shape.width, like.width) *
             input.at(p.image, p.channel, y, x);
    }
  }
  return sum;
}

inline double valueAt(const Node& node, const std::vector<Tensor>& values, Place p) {
  const auto in = [&](int index) -> const Tensor& { return values[node.inputs[index]]; };
  return std::visit(
      Overloaded{
          [&](const Input&) { return 0.0; },
          [&](const Constant& op) { return double{op.values[p.channel]}; },
          [&](const Convolution& op) {
            return filterAt(op, in(0), p, [&](int at, int tap) { return at * op.stride + tap - op.pad; });
          },
          [&](const DepthwiseConvolution& op) {
            return filterAt(
                op, in(0), p, [&](int at, int tap) { return at * op.stride + tap - op.pad; }, p.channel);
          },
          [&](const Deconvolution& op) {
            return filterAt(op, in(0), p, [&](int at, int tap) {
              return (at + op.pad - tap) % op.stride == 0 ? (at + op.pad - tap) / op.stride : -1;
            });
          },
          [&](const Activation& op) {
            return activate(op, in(0).at(p.image, p.channel, p.y, p.x), p.channel);
          },
          [&](const Binary& op) {
            return combine(op.kind, in(0).at(p.image, p.channel, p.y, p.x),
                           in(1).at(p.image, p.channel, p.y, p.x));
          },
          [&](const Crop& op) { return in(0).at(p.image, p.channel, p.y + op.top, p.x + op.left); },
          [&](const Concat&) {
            int index = 0;
            for (; p.channel >= in(index).shape.channels; ++index) p.channel -= in(index).shape.channels;
            return in(index).at(p.image, p.channel, p.y, p.x);
          },
          [&](const PixelShuffle& op) {
            const int f = op.factor;
            return in(0).at(p.image, (p.channel * f + p.y % f) * f + p.x % f, p.y / f, p.x / f);
          },
          [&](const PixelUnshuffle& op) {
            const int f = op.factor;
            return in(0).at(p.image, p.channel / f / f, p.y * f + p.channel / f % f, p.x * f + p.channel % f);
          },
          [&](const Resize& op) { return resizeAt(op, in(0), p); },
          [&](const OffsetSample& op) { return sampleAt(op, in(0), in(1), p); },
          [&](const SpatialAttention& op) { return attendAt(op, in(0), p); },
          [&](const ChannelShares& op) { return shareAt(op, in(0), p.channel); },
          [&](const ChannelMix& op) { return mixAt(op, in(0), in(1), p); },
          [&](const WindowChannelAttention& op) { return attendAt(op, in(0), p); },
          [&](const GridShuffle& op) { return shuffleAt(op, in(0), p); },
          [&](const MaxPool& op) { return peakAt(op, in(0), p); },
          [&](const ResizeLike&) { return stretchAt(in(0).shape, in(1), p); },
          [&](const GlobalAverage&) { return meanOf(in(0), p.channel); },
          [&](const AveragePool& op) { return poolAt(op.factor, in(0), p); },
          [&](const LayerNorm& op) { return normaliseAt(op, in(0), p); },
          [&](const WindowAttention& op) { return attendAt(op, in(0), p); },
      },
      node.operation);
}

// Every value of the graph.
inline std::vector<Tensor> run(const Graph& graph, const Tensor& input) {
  const std::vector<Shape> shapes = inferShapes(graph, input.shape.height, input.shape.width);
  std::vector<Tensor> values{input};
  for (std::size_t index = 1; index < graph.nodes.size(); ++index) {
    Tensor result{shapes[index].spatial ? input.batch : 1, shapes[index], {}};
    for (int image = 0; image < result.batch; ++image) {
      for (int channel = 0; channel < result.shape.channels; ++channel) {
        for (int y = 0; y < result.shape.height; ++y) {
          for (int x = 0; x < result.shape.width; ++x) {
            result.values.push_back(valueAt(graph.nodes[index], values, {image, channel, y, x}));
          }
        }
      }
    }
    values.push_back(result);
  }
  return values;
}

}  // namespace naive
