#pragma once

namespace kakudai {

// The axes along which a picture repeats.
struct Wraps {
  bool across = false;
  bool down = false;

  [[nodiscard]] bool any() const { return across || down; }
};

}  // namespace kakudai
