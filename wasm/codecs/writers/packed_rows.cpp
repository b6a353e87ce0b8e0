#include "codecs/writers/packed_rows.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "image/pack.h"

namespace kakudai {
namespace {

Pixel onWhite(Pixel pixel) {
  const auto mix = [&](std::uint32_t sample) -> std::uint16_t {
    return kFull - ((kFull - sample) * pixel.alpha + kFull / 2) / kFull;
  };
  return {mix(pixel.red), mix(pixel.green), mix(pixel.blue), kFull};
}

class PackedRows : public FrameSink {
 public:
  PackedRows(const SinkSpec& spec, Workers& workers)
      : layout_(spec.layout), grey_(spec.grey), flattens_(spec.flattens), workers_(workers) {}

  void write(const Rows& rows) override {
    const std::size_t start = output_.size();
    output_.resize(start + rows.count * layout_.rowBytes());
    workers_.forEach(rows.count, [&](int y) {
      std::vector<Pixel> flattened(flattens_ ? rows.width : 0);
      std::transform(rows.row(y), rows.row(y) + flattened.size(), flattened.begin(), onWhite);
      packRow(flattens_ ? flattened.data() : rows.row(y), layout_, grey_,
              &output_[start + y * layout_.rowBytes()]);
    });
  }

  ByteBuffer take() override { return std::exchange(output_, {}); }

 private:
  SampleLayout layout_;
  bool grey_;
  bool flattens_;
  Workers& workers_;
  ByteBuffer output_;
};

}  // namespace

std::unique_ptr<FrameSink> openPackedRows(const SinkSpec& spec, Workers& workers) {
  return std::make_unique<PackedRows>(spec, workers);
}

}  // namespace kakudai
