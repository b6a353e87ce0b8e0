#pragma once

#include "kernels/feature_map.h"
#include "schedule/schedule.h"

namespace kakudai {

// Where a schedule's values lie in memory.
class Arena {
 public:
  Arena() = default;
  Arena(const Schedule& schedule, float* memory) : schedule_(&schedule), memory_(memory) {}

  [[nodiscard]] FeatureMap map(ValueId value) const {
    const Shape& shape = schedule_->shapes[value];
    FeatureMap map = FeatureMap::dense(memory_ + schedule_->arena.offsets[value], shape.height, shape.width,
                                       shape.channels);
    if (!shape.spatial) map.imageStride = 0;
    return map;
  }

  [[nodiscard]] FeatureMap map(const Operand& operand) const {
    const FeatureMap whole = map(operand.value);
    const Crop& crop = operand.crop;
    return whole.part(crop.top, crop.left, whole.height - crop.top - crop.bottom,
                      whole.width - crop.left - crop.right);
  }

 private:
  const Schedule* schedule_ = nullptr;
  float* memory_ = nullptr;
};

}  // namespace kakudai
