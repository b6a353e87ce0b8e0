#pragma once

#include <memory>

#include "codecs/format.h"
#include "image/raster.h"

namespace kakudai {

// A file as a source of upright pictures. Making one reads only its header.
class Decoder {
 public:
  Decoder(const ReadSupport& reading, ByteBuffer file, Workers& workers);
  Decoder(const Decoder&) = delete;
  Decoder& operator=(const Decoder&) = delete;

  [[nodiscard]] const Header& header() const { return header_; }

  // The one picture to use where a still is wanted. An APNG's need not be its first frame.
  Raster still();
  // Frame after frame, and from the first again after the last.
  Raster next();
  // How long the frame that `next` gave is shown.
  [[nodiscard]] double milliseconds() const { return milliseconds_; }

 private:
  const ReadSupport& reading_;
  ByteBuffer file_;
  Workers& workers_;
  Header header_;
  std::unique_ptr<FrameSource> frames_;
  int given_ = 0;
  double milliseconds_ = 0;
};

}  // namespace kakudai
