#pragma once

#include "kernels/feature_map.h"
#include "schedule/schedule.h"

namespace kakudai {

// Where a schedule's values lie in memory.
class Arena {
 public:
  Arena() = default;
  Arena(const Schedule& schedule, float* memory) : schedule_(&schedule), memory_(memory) {}

  // A view of a part of a value. A value that is not spatial has a single pixel, whatever the part.
  [[nodiscard]] FeatureMap map(ValueId value, Rect part = {}) const {
    const Shape& shape = schedule_->shapes[value];
    const Rect stored = schedule_->regions[value].stored();
    FeatureMap map = FeatureMap::dense(memory_ + schedule_->arena.offsets[value], stored.height, stored.width,
                                       shape.channels);
    if (!shape.spatial) {
      map.imageStride = 0;
      return map;
    }
    if (part.width <= 0 || part.height <= 0) return map.part(0, 0, 0, 0);
    return map.part(part.y - stored.y, part.x - stored.x, part.height, part.width);
  }

  [[nodiscard]] FeatureMap map(const Operand& operand, Rect part) const {
    return map(operand.value,
               {part.x + operand.crop.left, part.y + operand.crop.top, part.width, part.height});
  }

 private:
  const Schedule* schedule_ = nullptr;
  float* memory_ = nullptr;
};

}  // namespace kakudai
