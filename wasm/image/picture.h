#pragma once

#include "image/bytes.h"
#include "image/metadata.h"
#include "image/pixels.h"
#include "image/raster.h"
#include "image/samples.h"

namespace kakudai {

// An upright picture, held in the fewest channels that lose nothing.
class Picture {
 public:
  Picture(SampleLayout layout, ByteBuffer samples, Metadata metadata = {});
  // The raster's colour model must be grey or RGB.
  explicit Picture(Raster raster);

  [[nodiscard]] Size size() const { return layout_.size; }
  [[nodiscard]] int depth() const { return layout_.depth; }
  // False if it is wholly opaque, whatever its file declared.
  [[nodiscard]] bool hasAlpha() const { return layout_.hasAlpha(); }
  // True if no pixel has colour, whatever its file declared.
  [[nodiscard]] bool isGrey() const { return layout_.channels < 3; }
  [[nodiscard]] const Metadata& metadata() const { return metadata_; }

  [[nodiscard]] const SampleLayout& layout() const { return layout_; }
  [[nodiscard]] ByteView samples() const { return samples_; }

  // A copy that counts as having colour or alpha even if it has none, as all frames of an animation must
  // agree.
  [[nodiscard]] Picture withChannels(int channels) const;

  // The pixels must be in bounds. Any number of threads may read at once.
  void readRow(int y, int x, int count, Pixel* out) const;
  // Leaves alpha as it is.
  void setColour(int y, int x, Pixel colour);
  // Makes it opaque, which shows whatever colour lay under transparency.
  void dropAlpha();
  // Keeps only its brightness.
  void dropColour();

 private:
  void keepChannels(bool colour, bool alpha);

  SampleLayout layout_;
  ByteBuffer samples_;
  Metadata metadata_;
};

}  // namespace kakudai
