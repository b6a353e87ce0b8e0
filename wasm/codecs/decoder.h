#pragma once

#include <memory>
#include <optional>

#include "codecs/format.h"
#include "image/picture.h"

namespace kakudai {

// A file of any format, as a source of upright pictures. Making one reads only its header.
class Decoder {
 public:
  Decoder(ByteBuffer file, Workers& workers);
  Decoder(const Decoder&) = delete;
  Decoder& operator=(const Decoder&) = delete;

  [[nodiscard]] const char* format() const { return format_.name; }
  [[nodiscard]] const Header& header() const { return header_; }

  // Moves to the next frame, at first to the first. False if there is none.
  bool next();
  // What the frame's codec must be given, where that is loaded on demand.
  std::optional<ByteBuffer> takeCoded();
  // Takes what that codec made.
  void supply(Samples samples) { frame_ = std::move(samples); }
  Picture takePicture();

 private:
  ByteBuffer file_;
  Workers& workers_;
  const Format& format_;
  Header header_;
  std::unique_ptr<FrameSource> frames_;
  std::optional<Frame> frame_;
};

}  // namespace kakudai
