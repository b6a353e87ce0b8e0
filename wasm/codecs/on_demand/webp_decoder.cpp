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
    std::uint8_t* rgba = nullptr;
    const int start = end_;
    if (WebPAnimDecoderGetNext(decoder_.get(), &rgba, &end_) == 0)
      throw lostPixels("libwebp could not decode it");
    return {{layout_, ByteBuffer(rgba, rgba + layout_.bytes())}, static_cast<double>(end_ - start)};
  }

 private:
  SampleLayout layout_;
  Owned<WebPAnimDecoder, WebPAnimDecoderDelete> decoder_;
  int end_ = 0;
};

}  // namespace

const Reading kModuleReading{readWebp, openSource<WebpFrames>};

}  // namespace kakudai
