#pragma once

#include "image/samples.h"

namespace kakudai {

// What becomes of a frame's rectangle before the next frame is drawn.
enum class Disposal : std::uint8_t { Keep, Clear, Restore };

// Builds the frames of a GIF or an APNG from their parts, as browsers do: on a transparent canvas.
class Compositor {
 public:
  Compositor(Size size, int depth);

  // Gives the whole frame, as RGBA. The part has the canvas's depth, and may reach beyond it.
  Samples draw(const Samples& part, Rect place, bool blends, Disposal disposal);

 private:
  Samples canvas_;
};

}  // namespace kakudai
