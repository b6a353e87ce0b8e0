#include <avif/avif.h>

#include <stdexcept>

#include "codecs/on_demand/module.h"

namespace kakudai {
namespace {

void checkEncoding(avifResult result) {
  if (result != AVIF_RESULT_OK) throw std::runtime_error(avifResultToString(result));
}

void describe(avifImage* image, const Metadata& metadata) {
  const auto codes = metadata.colourChunks.find("cICP");
  const bool hasCodes = codes != metadata.colourChunks.end() && codes->second.size() >= 2;
  image->colorPrimaries = hasCodes ? codes->second[0] : AVIF_COLOR_PRIMARIES_UNSPECIFIED;
  image->transferCharacteristics = hasCodes ? codes->second[1] : AVIF_TRANSFER_CHARACTERISTICS_UNSPECIFIED;
  image->matrixCoefficients = AVIF_MATRIX_COEFFICIENTS_BT601;
  checkEncoding(avifImageSetProfileICC(image, metadata.profile.data(), metadata.profile.size()));
  checkEncoding(avifImageSetMetadataXMP(image, metadata.xmp.data(), metadata.xmp.size()));
  if (!metadata.exif.empty())
    checkEncoding(avifImageSetMetadataExif(image, metadata.exif.data(), metadata.exif.size()));
}

class AvifWriter : public CanvasWriter {
 public:
  ByteBuffer finish() override { return std::move(file_); }

 private:
  void writeFrame(const SinkSpec& spec, const Samples& canvas) override {
    constexpr int kSpeed = 8;
    constexpr avifRGBFormat kByChannels[] = {AVIF_RGB_FORMAT_GRAY, AVIF_RGB_FORMAT_GRAYA, AVIF_RGB_FORMAT_RGB,
                                             AVIF_RGB_FORMAT_RGBA};
    const SampleLayout& layout = canvas.layout;
    const Owned<avifImage, avifImageDestroy> image(allocated(
        avifImageCreate(layout.size.width, layout.size.height, 8,
                        layout.channels < 3 ? AVIF_PIXEL_FORMAT_YUV400 : AVIF_PIXEL_FORMAT_YUV444)));
    describe(image.get(), spec.metadata);
    avifRGBImage rgb;
    avifRGBImageSetDefaults(&rgb, image.get());
    rgb.format = kByChannels[layout.channels - 1];
    rgb.pixels = const_cast<std::uint8_t*>(canvas.bytes.data());
    rgb.rowBytes = layout.rowBytes();
    checkEncoding(avifImageRGBToYUV(image.get(), &rgb));

    const Owned<avifEncoder, avifEncoderDestroy> encoder(allocated(avifEncoderCreate()));
    encoder->quality = spec.quality;
    encoder->qualityAlpha = AVIF_QUALITY_LOSSLESS;
    encoder->speed = kSpeed;
    avifRWData file{};
    const Owned<avifRWData, avifRWDataFree> owner(&file);
    checkEncoding(avifEncoderWrite(encoder.get(), image.get(), &file));
    append(file_, ByteView(file.data, file.size));
  }

  ByteBuffer file_;
};

}  // namespace

std::unique_ptr<FileWriter> openModuleWriter() { return std::make_unique<AvifWriter>(); }

}  // namespace kakudai
