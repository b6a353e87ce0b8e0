#include <webp/decode.h>
#include <webp/demux.h>

#include "codecs/exif.h"
#include "codecs/on_demand/module.h"

namespace kakudai {
namespace {

using Demuxer = Owned<WebPDemuxer, WebPDemuxDelete>;

void checkWebp(VP8StatusCode status) {
  if (status == VP8_STATUS_OUT_OF_MEMORY) throw std::bad_alloc();
  if (status != VP8_STATUS_OK) throw lostPixels("libwebp's status " + std::to_string(status));
}

ByteView findChunk(const Demuxer& demuxer, const char* name) {
  WebPChunkIterator found{};
  WebPDemuxGetChunk(demuxer.get(), name, 1, &found);
  return {found.chunk.bytes, found.chunk.size};
}

// libwebp takes zeros for empty chunks of a kind that it does not know, and skips them.
bool hasZerosForChunks(const Demuxer& demuxer) {
  WebPChunkIterator found{};
  return WebPDemuxGetChunk(demuxer.get(), "\0\0\0\0", 1, &found) != 0;
}

// The content of a frame's VP8 or VP8L chunk, which follows its alpha.
ByteView codedPixelsOf(const WebPIterator& frame) {
  for (ByteReader reader({frame.fragment.bytes, frame.fragment.size}, Endian::Little);;) {
    const bool isFound = reader.tag().starts_with("VP8");
    const ByteView content = reader.take(reader.u32());
    if (isFound) return content;
    reader.skip(content.size() % 2);
  }
}

bool holdsAllPixels(ByteView coded) {
  WebPDecoderConfig config;
  WebPInitDecoderConfig(&config);
  config.options.use_scaling = config.options.scaled_width = config.options.scaled_height = 1;
  const VP8StatusCode status = WebPDecode(coded.data(), coded.size(), &config);
  WebPFreeDecBuffer(&config.output);
  if (status == VP8_STATUS_OUT_OF_MEMORY) throw std::bad_alloc();
  return status == VP8_STATUS_OK;
}

// Refuses a file that an interrupted download has left with zeros at its end. Zeros are valid data, so it
// goes by how many the decoder reads: all of them for a flat area, none if they are padding, and only some
// after an interrupted download.
void checkZeroTail(ByteView coded) {
  // Encoders end their data with up to about half as many spare bytes.
  constexpr std::size_t kSpareBytes = 8;
  const std::size_t withoutZeros = asText(coded).find_last_not_of('\0') + 1 + kSpareBytes;
  if (withoutZeros + kSpareBytes < coded.size() && holdsAllPixels(coded.first(coded.size() - kSpareBytes)) &&
      !holdsAllPixels(coded.first(withoutZeros))) {
    throw zerosForPixels();
  }
}

Header readWebp(ByteView file) {
  constexpr int kLossy = 1;
  WebPBitstreamFeatures features{};
  checkWebp(WebPGetFeatures(file.data(), file.size(), &features));
  Header header;
  header.setSize(features.width, features.height);
  const WebPData data{file.data(), file.size()};
  const Demuxer demuxer(WebPDemux(&data));
  WebPIterator first{};
  if (!demuxer || WebPDemuxGetFrame(demuxer.get(), 1, &first) == 0)
    throw damagedPicture("it is cut short or corrupt");
  if (features.has_animation != 0 && hasZerosForChunks(demuxer)) throw zerosForPixels();
  checkWebp(WebPGetFeatures(first.fragment.bytes, first.fragment.size, &features));
  header.lossy = features.format == kLossy;
  header.frames = first.num_frames;
  header.plays = static_cast<int>(WebPDemuxGetI(demuxer.get(), WEBP_FF_LOOP_COUNT));
  append(header.metadata.profile, findChunk(demuxer, "ICCP"));
  append(header.metadata.xmp, findChunk(demuxer, "XMP "));
  readExif(findChunk(demuxer, "EXIF"), header);
  return header;
}

class WebpFrames : public FrameSource {
 public:
  WebpFrames(ByteView file, const Header& header) : layout_{header.size, 4} {
    const WebPData data{file.data(), file.size()};
    decoder_.reset(allocated(WebPAnimDecoderNew(&data, nullptr)));
  }

  Frame next() override {
    WebPIterator frame{};
    WebPDemuxGetFrame(WebPAnimDecoderGetDemuxer(decoder_.get()), ++number_, &frame);
    checkZeroTail(codedPixelsOf(frame));
    std::uint8_t* rgba = nullptr;
    const int start = end_;
    if (WebPAnimDecoderGetNext(decoder_.get(), &rgba, &end_) == 0)
      throw lostPixels("libwebp could not decode it");
    return {{layout_, ByteBuffer(rgba, rgba + layout_.bytes())}, static_cast<double>(end_ - start)};
  }

 private:
  SampleLayout layout_;
  Owned<WebPAnimDecoder, WebPAnimDecoderDelete> decoder_;
  int number_ = 0;
  int end_ = 0;
};

}  // namespace

const ReadSupport kModuleReadSupport{readWebp, openSource<WebpFrames>};

}  // namespace kakudai
