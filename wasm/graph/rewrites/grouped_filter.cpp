#include "graph/rewrites/grouped_filter.h"

namespace kakudai {

Operation groupedConvolution(Filter filter, int groups) {
  if (groups == 1) return Convolution{std::move(filter)};
  filter.check({});
  if (groups < 1 || filter.outputs % groups != 0)
    throw BadModel("a layer's groups do not match its channels");
  if (filter.inputs == 1 && filter.outputs == groups) return DepthwiseConvolution{std::move(filter)};
  if (std::ssize(filter.weights) > bounds::weights / groups)
    throw UnsupportedModel("it has too many weights");
  const std::ptrdiff_t run = std::ssize(filter.weights) / filter.outputs;
  std::vector<float> dense(filter.weights.size() * groups);
  for (int output = 0; output < filter.outputs; ++output) {
    const int group = output / (filter.outputs / groups);
    std::copy_n(&filter.weights[output * run], run, &dense[(output * groups + group) * run]);
  }
  filter.weights = std::move(dense);
  filter.inputs *= groups;
  return Convolution{std::move(filter)};
}

}  // namespace kakudai
