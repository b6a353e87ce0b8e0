#include "codecs/writers/tga_writer.h"

#include "codecs/indexer.h"
#include "image/pack.h"

namespace kakudai {
namespace {

class TgaWriter : public FrameSink {
 public:
  explicit TgaWriter(const SinkSpec& spec)
      : layout_(spec.layout), grey_(spec.grey), palette_(spec.metadata.palette) {
    constexpr int kTopDown = 0x20;
    // Few programs read grey with alpha.
    if (layout_.channels == 2) layout_.channels = 4;
    const bool isIndexed = !palette_.empty();
    const int channels = layout_.hasAlpha() ? 4 : 3;
    const auto put = [&](int number, int bytes) { appendNumber(output_, number, bytes, Endian::Little); };
    put(0, 1);
    put(isIndexed ? 1 : 0, 1);
    put(isIndexed ? 1 : (layout_.channels == 1 ? 3 : 2), 1);
    put(0, 2);
    put(static_cast<int>(palette_.size() / 4), 2);
    put(isIndexed ? 8 * channels : 0, 1);
    put(0, 4);
    put(layout_.size.width, 2);
    put(layout_.size.height, 2);
    put(isIndexed ? 8 : 8 * layout_.channels, 1);
    put(kTopDown | (layout_.hasAlpha() ? 8 : 0), 1);
    for (std::size_t at = 0; at < palette_.size(); at += 4) {
      for (int channel = 0; channel < channels; ++channel)
        put(palette_[at + (channel < 3 ? 2 - channel : 3)], 1);
    }
  }

  void write(const Rows& rows) override {
    Indexer indexer(palette_);
    for (int y = 0; y < rows.count; ++y) {
      if (palette_.empty()) {
        appendBlueFirst(rows.row(y));
      } else {
        for (int x = 0; x < rows.width; ++x) output_.push_back(indexer.indexOf(rows.row(y)[x]));
      }
    }
  }

  ByteBuffer take() override { return std::exchange(output_, {}); }

 private:
  void appendBlueFirst(const Pixel* row) {
    const std::size_t start = output_.size();
    output_.resize(start + layout_.rowBytes());
    packRow(row, layout_, grey_, &output_[start]);
    for (std::size_t at = start; layout_.channels > 1 && at < output_.size(); at += layout_.channels)
      std::swap(output_[at], output_[at + 2]);
  }

  SampleLayout layout_;
  bool grey_;
  ByteBuffer palette_;
  ByteBuffer output_;
};

}  // namespace

std::unique_ptr<FrameSink> openTgaWriter(const SinkSpec& spec, Workers& /*workers*/) {
  return std::make_unique<TgaWriter>(spec);
}

}  // namespace kakudai
