#include <avif/avif.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "codecs/exif.h"
#include "codecs/on_demand/module.h"

namespace kakudai {
namespace {

using AvifDecoder = Owned<avifDecoder, avifDecoderDestroy>;

void checkAvif(avifResult result, const AvifDecoder& decoder) {
  if (result == AVIF_RESULT_OK) return;
  if (result == AVIF_RESULT_OUT_OF_MEMORY) throw std::bad_alloc();
  if (result == AVIF_RESULT_TRUNCATED_DATA) throw truncatedPicture();
  if (result == AVIF_RESULT_NOT_IMPLEMENTED) throw unsupportedPicture("This kind of AVIF");
  // libavif's own limit on size lies above ours, and comes first.
  if (const char* const tooLarge = std::strstr(decoder->diag.error, "too large [")) {
    char* rest = nullptr;
    const auto width = std::strtoull(std::strchr(tooLarge, '[') + 1, &rest, 10);
    Header().setSize(width, std::strtoull(rest + 1, nullptr, 10));
  }
  throw lostPixels(decoder->diag.error[0] != 0 ? decoder->diag.error : avifResultToString(result));
}

// Early encoders wrote one table of properties for colour and another for alpha, which libavif refuses.
ByteBuffer withTablesJoined(ByteView file) {
  // A table's length, name, version and count.
  constexpr std::size_t kHeaderBytes = 16;
  ByteBuffer copy(file.begin(), file.end());
  const std::size_t name = asText(file).find("ipma");
  if (name == std::string_view::npos || name < 4) return copy;
  const std::size_t start = name - 4;
  const std::uint64_t end = start + std::uint64_t{ByteReader(file).skip(start).u32()};
  if (end < start + kHeaderBytes || end > file.size() || !hasAt(file, end + 4, asText(file).substr(name, 8)))
    return copy;
  ByteReader second(file.subspan(end));
  const std::uint32_t length = second.u32();
  ByteBuffer header;
  appendNumber(header, end - start + length, 4);
  append(header, second.take(8));
  appendNumber(header, ByteReader(file).skip(start + 12).u32() + second.u32(), 4);
  std::ranges::copy(header, &copy[start]);
  // The entries move up over their own header, which leaves harmless bytes at the table's end.
  std::ranges::copy(second.take(std::uint64_t{length} - kHeaderBytes), &copy[end]);
  return copy;
}

// The file must outlast the decoder.
AvifDecoder parseAvif(ByteView file) {
  AvifDecoder decoder(allocated(avifDecoderCreate()));
  // Early encoders left out properties that are now required.
  decoder->strictFlags = AVIF_STRICT_DISABLED;
  decoder->imageDimensionLimit = 0;
  checkAvif(avifDecoderSetIOMemory(decoder.get(), file.data(), file.size()), decoder);
  checkAvif(avifDecoderParse(decoder.get()), decoder);
  return decoder;
}

// It is cropped, then turned, then mirrored.
void readTransforms(const avifImage& image, Header& header) {
  avifCropRect crop{};
  if ((image.transformFlags & AVIF_TRANSFORM_CLAP) != 0 &&
      avifCropRectFromCleanApertureBox(&crop, &image.clap, image.width, image.height, nullptr) != 0) {
    header.frame = wholeOf(header.size).moved(-static_cast<int>(crop.x), -static_cast<int>(crop.y));
    header.setSize(crop.width, crop.height);
  }
  header.orientation = {};
  for (int turn = 0; (image.transformFlags & AVIF_TRANSFORM_IROT) != 0 && turn < image.irot.angle; ++turn)
    header.orientation.turnLeft();
  if ((image.transformFlags & AVIF_TRANSFORM_IMIR) != 0) {
    bool& mirrors = image.imir.axis == 0 ? header.orientation.mirrorsY : header.orientation.mirrorsX;
    mirrors = !mirrors;
  }
}

Header readAvif(ByteView file) {
  const ByteBuffer joined = withTablesJoined(file);
  const AvifDecoder decoder = parseAvif(joined);
  const avifImage& image = *decoder->image;
  Header header{.depth = image.depth > 8 ? 16 : 8,
                .frames = decoder->imageCount,
                .plays = decoder->repetitionCount < 0 ? 0 : decoder->repetitionCount + 1,
                // Lossless files store RGB itself.
                .lossy = image.matrixCoefficients != AVIF_MATRIX_COEFFICIENTS_IDENTITY};
  header.setSize(image.width, image.height);
  append(header.metadata.profile, ByteView(image.icc.data, image.icc.size));
  header.setColourCodes(image.colorPrimaries, image.transferCharacteristics);
  header.setContentLight(image.clli.maxCLL, image.clli.maxPALL);
  append(header.metadata.xmp, ByteView(image.xmp.data, image.xmp.size));
  readExif({image.exif.data, image.exif.size}, header);
  readTransforms(image, header);
  return header;
}

class AvifFrames : public FrameSource {
 public:
  AvifFrames(ByteView file, const Header& header)
      : file_(withTablesJoined(file)), decoder_(parseAvif(file_)), depth_(header.depth) {}

  Frame next() override {
    checkAvif(avifDecoderNextImage(decoder_.get()), decoder_);
    const avifImage* const image = decoder_->image;
    const SampleLayout layout{{static_cast<int>(image->width), static_cast<int>(image->height)},
                              image->alphaPlane != nullptr ? 4 : 3,
                              depth_};
    Samples samples{layout, ByteBuffer(layout.bytes())};
    avifRGBImage rgb;
    avifRGBImageSetDefaults(&rgb, image);
    rgb.depth = depth_;
    rgb.format = layout.hasAlpha() ? AVIF_RGB_FORMAT_RGBA : AVIF_RGB_FORMAT_RGB;
    rgb.pixels = samples.bytes.data();
    rgb.rowBytes = layout.rowBytes();
    checkAvif(avifImageYUVToRGB(image, &rgb), decoder_);
    return {std::move(samples), 1000 * decoder_->imageTiming.duration};
  }

 private:
  ByteBuffer file_;
  AvifDecoder decoder_;
  int depth_;
};

}  // namespace

const ReadSupport kModuleReadSupport{readAvif, openSource<AvifFrames>};

}  // namespace kakudai
