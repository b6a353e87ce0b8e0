#pragma once

#include <memory>
#include <string_view>

#include "codecs/format.h"
#include "image/picture.h"

namespace kakudai {

// Writes a result in any format, with what it inherits from its source.
class Encoder {
 public:
  // `scale` is the result's against the source.
  Encoder(const Picture& source, std::string_view format, Size size, double scale, Workers& workers);

  // Its bytes are the file, or 8-bit RGBA where the format's codec is loaded on demand.
  [[nodiscard]] FrameSink& sink() const { return *sink_; }
  // Adds the metadata to the file that such a codec made.
  [[nodiscard]] ByteBuffer complete(ByteView file) const { return writing_.attach(file, spec_.metadata); }

  // Whether the file is to have one colour channel. A grey picture with an RGB profile needs three.
  [[nodiscard]] bool savesAsGrey() const { return spec_.layout.channels < 3; }
  [[nodiscard]] bool flattens() const { return spec_.flattens; }
  // Whether the format can hold what the source says about its colours.
  [[nodiscard]] bool keepsColourSpace() const { return keepsColourSpace_; }

 private:
  const Writing& writing_;
  SinkSpec spec_;
  bool keepsColourSpace_;
  std::unique_ptr<FrameSink> sink_;
};

}  // namespace kakudai
