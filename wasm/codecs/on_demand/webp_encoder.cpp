#include <webp/encode.h>
#include <webp/mux.h>

#include <cmath>
#include <stdexcept>

#include "codecs/on_demand/module.h"

namespace kakudai {
namespace {

void checkMux(WebPMuxError status) {
  if (status != WEBP_MUX_OK) throw std::runtime_error("libwebp's status " + std::to_string(status));
}

ByteBuffer encodeWebp(const Samples& canvas, Rect part, const SinkSpec& spec) {
  const int quality = spec.quality;
  constexpr float kLosslessEffort = 25;
  WebPConfig config;
  WebPPicture picture;
  if (WebPConfigInit(&config) == 0 || WebPPictureInit(&picture) == 0)
    throw std::logic_error("libwebp is of another version");
  const Owned<WebPPicture, WebPPictureFree> owner(&picture);
  config.lossless = quality == 100 ? 1 : 0;
  config.exact = quality == 100 || spec.alphaIsData ? 1 : 0;
  config.quality = quality == 100 ? kLosslessEffort : static_cast<float>(quality);
  config.use_sharp_yuv = 1;
  ByteBuffer file;
  picture.use_argb = 1;
  picture.width = part.width;
  picture.height = part.height;
  picture.custom_ptr = &file;
  picture.writer = [](const std::uint8_t* bytes, std::size_t count, const WebPPicture* from) {
    append(*static_cast<ByteBuffer*>(from->custom_ptr), ByteView(bytes, count));
    return 1;
  };
  const auto import = canvas.layout.hasAlpha() ? WebPPictureImportRGBA : WebPPictureImportRGB;
  if (import(&picture, &canvas.bytes[canvas.layout.offset(part.y, part.x)], canvas.layout.rowBytes()) == 0 ||
      WebPEncode(&config, &picture) == 0) {
    throw std::runtime_error("libwebp's status " + std::to_string(picture.error_code));
  }
  return file;
}

class WebpWriter : public CanvasWriter {
 public:
  ByteBuffer finish() override {
    WebPData file{};
    const Owned<WebPData, WebPDataClear> owner(&file);
    checkMux(WebPMuxAssemble(mux_.get(), &file));
    return {file.bytes, file.bytes + file.size};
  }

 private:
  void writeFrame(const SinkSpec& spec, const Samples& canvas) override {
    const FrameSpec& frame = spec.frame;
    // A frame starts at even coordinates.
    const Rect part = frame.part.joined({frame.part.x / 2 * 2, frame.part.y / 2 * 2, 1, 1});
    const ByteBuffer coded = encodeWebp(canvas, part, spec);
    const WebPData data{coded.data(), coded.size()};
    // Rounding the running time keeps thirtieths from drifting.
    const auto start = std::llround(elapsed_);
    elapsed_ += frame.milliseconds;
    const int duration = std::min<std::int64_t>(std::llround(elapsed_) - start, (1 << 24) - 1);
    const WebPMuxFrameInfo info{
        data, part.x, part.y, duration, WEBP_CHUNK_ANMF, WEBP_MUX_DISPOSE_NONE, WEBP_MUX_NO_BLEND};
    checkMux(frame.isAnimated ? WebPMuxPushFrame(mux_.get(), &info, 1)
                              : WebPMuxSetImage(mux_.get(), &data, 1));
    if (frame.index > 0) return;
    const WebPMuxAnimParams animation{0, std::min(frame.plays, UINT16_MAX)};
    if (frame.isAnimated) checkMux(WebPMuxSetAnimationParams(mux_.get(), &animation));
    attach("ICCP", spec.metadata.profile);
    attach("EXIF", spec.metadata.exif);
    attach("XMP ", spec.metadata.xmp);
  }

  void attach(const char* name, ByteView content) {
    const WebPData data{content.data(), content.size()};
    if (!content.empty()) checkMux(WebPMuxSetChunk(mux_.get(), name, &data, 1));
  }

  Owned<WebPMux, WebPMuxDelete> mux_{allocated(WebPMuxNew())};
  double elapsed_ = 0;
};

}  // namespace

std::unique_ptr<FileWriter> openModuleWriter() { return std::make_unique<WebpWriter>(); }

}  // namespace kakudai
