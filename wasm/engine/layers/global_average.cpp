#include <algorithm>

#include "engine/layers/shared/row_stage.h"

namespace kakudai {
namespace {

// Writes the sum of each channel over one row of the input.
void sumRow(const FeatureMap& input, RowIndex row, float* sums) {
  const int channels = input.pixelStride();
  const float* from = input.at(row.image, row.y, 0);
  std::fill_n(sums, channels, 0.0F);
  for (int x = input.width; x > 0; --x, from += channels) {
    for (int channel = 0; channel < channels; channel += kLanes) {
      store(sums + channel, load(sums + channel) + load(from + channel));
    }
  }
}

// Sums each row, and then adds the rows in their own order, so that no result depends on the threads.
class GlobalAverageLayer : public Layer {
 public:
  explicit GlobalAverageLayer(const Step& step) : input_(step.inputs[0]), result_(step.result) {}

  [[nodiscard]] Stages makeStages(const Schedule& schedule) const override {
    const Shape& shape = schedule.shapes[input_.value];
    const int batch = schedule.batchOf(input_.value);
    const Rect all = schedule.allOf(input_);
    const StageNeeds needs{.sharedFloats = static_cast<std::size_t>(batch) * shape.height *
                                           roundUp(shape.channels, kLanes)};
    const auto sum = [](const Workspace& workspace, const FeatureMap& input, RowIndex row) {
      sumRow(input, row, workspace.shared.data() + (row.image * input.height + row.y) * input.pixelStride());
    };
    const auto divide = [this, batch, all](const Workspace& workspace, const FeatureMap& means,
                                           RowIndex /*row*/) {
      const FeatureMap input = workspace.arena.map(input_, all);
      const int rows = batch * input.height;
      sumRow(FeatureMap::dense(workspace.shared.data(), 1, rows, input.channels), {}, means.data);
      const auto pixels = static_cast<float>(rows) * static_cast<float>(input.width);
      for (int channel = 0; channel < input.pixelStride(); ++channel) means.data[channel] /= pixels;
    };
    return listStages(std::make_unique<RowStage>(input_, all, sum, needs),
                      std::make_unique<RowStage>(Operand{result_}, Rect{}, divide));
  }

 private:
  Operand input_;
  ValueId result_;
};

}  // namespace

std::unique_ptr<Layer> makeLayer(const GlobalAverage& /*average*/, const LayerSource& source) {
  return std::make_unique<GlobalAverageLayer>(source.step);
}

}  // namespace kakudai
