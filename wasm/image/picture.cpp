#include "image/picture.h"

#include <limits>
#include <stdexcept>
#include <utility>
#include <vector>

#include "image/conversions.h"

namespace kakudai {

Picture::Picture(SampleLayout layout, ByteBuffer samples, Metadata metadata)
    : layout_(layout), samples_(std::move(samples)), metadata_(std::move(metadata)) {
  if (samples_.size() != layout_.bytes()) throw std::invalid_argument("The samples do not fill their layout");
  if (metadata_.model != ColourModel::Rgb) throw std::invalid_argument("The samples are not RGB");
  bool colour = false;
  bool alpha = false;
  forLayout(layout_, [&]<typename Sample>(auto channels, Sample) {
    const auto* pixel = reinterpret_cast<const Sample*>(samples_.data());
    const auto* end = reinterpret_cast<const Sample*>(samples_.data() + samples_.size());
    const bool mayHaveColour = channels >= 3;
    const bool mayHaveAlpha = channels % 2 == 0;
    for (; pixel != end && (colour != mayHaveColour || alpha != mayHaveAlpha); pixel += channels) {
      if (mayHaveColour) colour |= pixel[0] != pixel[1] || pixel[0] != pixel[2];
      if (mayHaveAlpha) alpha |= pixel[channels - 1] != std::numeric_limits<Sample>::max();
    }
  });
  keepChannels(colour, alpha);
}

Picture::Picture(Raster raster)
    : Picture(raster.samples.layout, std::move(raster.samples.bytes), std::move(raster.metadata)) {}

void Picture::readRow(int y, int x, int count, Pixel* out) const {
  forLayout(layout_, [&]<typename Sample>(auto channels, Sample) {
    constexpr int kWiden = sizeof(Sample) == 1 ? 257 : 1;
    const auto* in = reinterpret_cast<const Sample*>(samples_.data() + layout_.offset(y, x));
    for (int index = 0; index < count; ++index, in += channels) {
      out[index].red = in[0] * kWiden;
      out[index].green = in[channels >= 3 ? 1 : 0] * kWiden;
      out[index].blue = in[channels >= 3 ? 2 : 0] * kWiden;
      out[index].alpha = channels % 2 == 0 ? in[channels - 1] * kWiden : kFull;
    }
  });
}

void Picture::setColour(int y, int x, Pixel colour) {
  forLayout(layout_, [&]<typename Sample>(auto channels, Sample) {
    const auto narrow = [](std::uint16_t sample) -> Sample {
      return sizeof(Sample) == 1 ? toByte(sample) : sample;
    };
    auto* out = reinterpret_cast<Sample*>(samples_.data() + layout_.offset(y, x));
    out[0] = narrow(colour.red);
    if (channels < 3) return;
    out[1] = narrow(colour.green);
    out[2] = narrow(colour.blue);
  });
}

Picture Picture::withChannels(int channels) const {
  Picture copy({{}, channels, layout_.depth}, {}, metadata_);
  copy.layout_ = {size(), channels, layout_.depth};
  copy.samples_ = withChannelsOf(layout_, samples_, channels);
  return copy;
}

void Picture::dropAlpha() { keepChannels(!isGrey(), false); }

void Picture::dropColour() {
  if (isGrey()) return;
  std::vector<Pixel> row(size().width);
  for (int y = 0; y < size().height; ++y) {
    readRow(y, 0, size().width, row.data());
    for (int x = 0; x < size().width; ++x) setColour(y, x, withoutTint(row[x]));
  }
  keepChannels(false, hasAlpha());
}

void Picture::keepChannels(bool colour, bool alpha) {
  const SampleLayout kept{layout_.size, (colour ? 3 : 1) + (alpha ? 1 : 0), layout_.depth};
  if (kept.channels == layout_.channels) return;
  forLayout(layout_, [&]<typename Sample>(auto channels, Sample) {
    auto* out = reinterpret_cast<Sample*>(samples_.data());
    const auto* end = reinterpret_cast<const Sample*>(samples_.data() + samples_.size());
    for (const Sample* in = out; in != end; in += channels) {
      *out++ = in[0];
      if (colour) {
        *out++ = in[1];
        *out++ = in[2];
      }
      if (alpha) *out++ = in[channels - 1];
    }
  });
  layout_ = kept;
  samples_.resize(kept.bytes());
  samples_.shrink_to_fit();
}

}  // namespace kakudai
