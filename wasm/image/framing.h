#pragma once

#include "size.h"

namespace kakudai {

// Which part of a picture a file shows, and where.
struct Framing {
  static Framing whole(Size size) { return {size, wholeOf(size), size, wholeOf(size)}; }

  // The whole picture's final size, and the part of it that is shown.
  Size output;
  Rect window;
  // The file's size, and where that part lies in it. They differ by padding.
  Size file;
  Rect place;
};

}  // namespace kakudai
