#include "codecs/writers/yuv_frame.h"

#include <utility>
#include <vector>

#include "image/colour/yuv.h"
#include "rounding.h"

namespace kakudai {
namespace {

class YuvFrame : public FrameSink {
 public:
  YuvFrame(const SinkSpec& spec, Workers& workers)
      : height_(spec.layout.size.height),
        layout_{{roundUp(spec.layout.size.width, 2), roundUp(height_, 2)}, spec.yuv.depth},
        matrix_(spec.yuv.matrix),
        workers_(workers),
        planes_(layout_.bytes()) {}

  // Two rows share their chroma, so an even row waits for the next.
  void write(const Rows& rows) override {
    const int top = std::exchange(received_, received_ + rows.count);
    const auto rowAt = [&](int y) -> std::span<const Pixel> {
      if (y < top) return waiting_;
      return {rows.row(std::min(y, height_ - 1) - top), static_cast<std::size_t>(rows.width)};
    };
    const int pairs = (received_ == height_ ? layout_.size.height : received_) / 2 - top / 2;
    workers_.forEach(pairs, [&](int pair) {
      const int y = 2 * (top / 2 + pair);
      writeYuvRows(rowAt(y), rowAt(y + 1), y, layout_, matrix_, planes_.data());
    });
    if (received_ % 2 == 1 && rows.count > 0)
      waiting_.assign(rowAt(received_ - 1).begin(), rowAt(received_ - 1).end());
  }

  ByteBuffer take() override { return received_ == height_ ? std::exchange(planes_, {}) : ByteBuffer(); }

 private:
  int height_;
  YuvLayout layout_;
  int matrix_;
  Workers& workers_;
  ByteBuffer planes_;
  int received_ = 0;
  std::vector<Pixel> waiting_;
};

}  // namespace

std::unique_ptr<FrameSink> openYuvFrame(const SinkSpec& spec, Workers& workers) {
  return std::make_unique<YuvFrame>(spec, workers);
}

}  // namespace kakudai
