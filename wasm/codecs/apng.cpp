#include "codecs/png.h"
#include "image/compositor.h"

namespace kakudai {
namespace {

// Each frame is decoded as a PNG of its own, with the file's palette.
class ApngFrames : public FrameSource {
 public:
  ApngFrames(ByteView file, const Header& header, Workers& workers)
      : reader_(file.subspan(kPngSignature.size())),
        workers_(workers),
        size_(header.size),
        depth_(header.depth),
        compositor_(size_, depth_) {
    advance();
  }

  Frame next() override {
    for (; chunk_.name != "fcTL"; advance()) {
      if (chunk_.name == "IEND") throw damagedPicture("it has fewer frames than it says");
    }
    ByteReader control(chunk_.data);
    checkSequence(control);
    const ByteView sizeFields = control.rest();
    const Rect place = readPlace(control);
    const double ticks = control.u16();
    const int perSecond = control.u16();
    const auto disposal = static_cast<Disposal>(std::min<int>(control.u8(), 2));
    const bool blends = control.u8() != 0;

    ByteBuffer fields(sizeFields.begin(), sizeFields.begin() + 8);
    append(fields, ByteReader(header_).skip(8).rest());
    ByteBuffer file(kPngSignature.begin(), kPngSignature.end());
    append(file, pngChunk("IHDR", fields));
    const ByteBuffer pixels = readPixels();
    append(file, colours_);
    append(file, pngChunk("IDAT", pixels));
    append(file, pngChunk("IEND", {}));
    return {compositor_.draw(decodePngImage(file, depth_, workers_), place, blends, disposal),
            1000 * ticks / (perSecond == 0 ? 100 : perSecond)};
  }

 private:
  void advance() {
    chunk_ = PngChunk::read(reader_);
    if (chunk_.name == "IHDR") header_ = chunk_.data;
    if (chunk_.name == "PLTE" || chunk_.name == "tRNS") append(colours_, pngChunk(chunk_.name, chunk_.data));
  }

  void checkSequence(ByteReader& data) {
    if (data.u32() != sequence_++) throw damagedPicture("parts of its frames are missing");
  }

  Rect readPlace(ByteReader& control) const {
    const auto field = [&] { return static_cast<int>(std::min<std::uint32_t>(control.u32(), 1 << 29)); };
    const Size size{field(), field()};
    const Rect place{field(), field(), size.width, size.height};
    if (place.isEmpty() || place.within(wholeOf(size_)) != place)
      throw damagedPicture("a frame lies outside it");
    return place;
  }

  ByteBuffer readPixels() {
    ByteBuffer pixels;
    for (advance(); chunk_.name != "fcTL" && chunk_.name != "IEND"; advance()) {
      ByteReader data(chunk_.data);
      if (chunk_.name == "fdAT") checkSequence(data);
      if (chunk_.name == "fdAT" || chunk_.name == "IDAT") append(pixels, data.rest());
    }
    return pixels;
  }

  ByteReader reader_;
  Workers& workers_;
  Size size_;
  int depth_;
  Compositor compositor_;
  PngChunk chunk_;
  ByteView header_;
  ByteBuffer colours_;
  std::uint32_t sequence_ = 0;
};

}  // namespace

std::unique_ptr<FrameSource> openApng(ByteView file, const Header& header, Workers& workers) {
  return std::make_unique<ApngFrames>(file, header, workers);
}

}  // namespace kakudai
