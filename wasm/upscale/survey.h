#pragma once

#include <optional>

#include "image/picture.h"

namespace kakudai {

// What must be known of a whole animation before its first frame is enlarged.
class Survey {
 public:
  // Gives about the share of a whole frame's work that this one will take.
  double add(const Picture& frame);

  // The frame with the most detail, in the channels that all frames need. It stands for the animation.
  [[nodiscard]] Picture keyFrame() const {
    return key_->withChannels((hasColour_ ? 3 : 1) + (hasAlpha_ ? 1 : 0));
  }

 private:
  std::optional<Picture> last_;
  std::optional<Picture> key_;
  double keyDetail_ = 0;
  bool hasColour_ = false;
  bool hasAlpha_ = false;
};

}  // namespace kakudai
