#include <jxl/cms.h>
#include <jxl/decode.h>

#include "codecs/exif.h"
#include "codecs/on_demand/module.h"
#include "image/colour/colour_codes.h"

namespace kakudai {
namespace {

// libjxl sets the picture upright itself.
class JxlFile {
 public:
  JxlFile(ByteView file, int events) : decoder_(allocated(JxlDecoderCreate(nullptr))) {
    JxlDecoderSubscribeEvents(*this, events | JXL_DEC_BASIC_INFO);
    JxlDecoderSetUnpremultiplyAlpha(*this, JXL_TRUE);
    JxlDecoderSetDecompressBoxes(*this, JXL_TRUE);
    JxlDecoderSetInput(*this, file.data(), file.size());
    JxlDecoderCloseInput(*this);
  }

  operator JxlDecoder*() const { return decoder_.get(); }
  [[nodiscard]] const JxlBasicInfo& info() const { return info_; }

  JxlDecoderStatus nextEvent() {
    const JxlDecoderStatus event = JxlDecoderProcessInput(*this);
    if (event == JXL_DEC_ERROR || event == JXL_DEC_NEED_MORE_INPUT)
      throw damagedPicture("it is cut short or corrupt");
    if (event == JXL_DEC_BASIC_INFO) JxlDecoderGetBasicInfo(*this, &info_);
    return event;
  }

 private:
  Owned<JxlDecoder, JxlDecoderDestroy> decoder_;
  JxlBasicInfo info_{};
};

void readJxlInfo(const JxlFile& jxl, Header& header) {
  const JxlBasicInfo& info = jxl.info();
  header.setSize(info.xsize, info.ysize);
  header.depth = info.bits_per_sample > 8 ? 16 : 8;
  header.lossy |= info.uses_original_profile == 0;
  header.plays = std::min<std::uint32_t>(info.animation.num_loops, INT32_MAX);
  for (std::uint32_t index = 0; index < info.num_extra_channels; ++index) {
    JxlExtraChannelInfo channel{};
    JxlDecoderGetExtraChannelInfo(jxl, index, &channel);
    if (channel.type == JXL_CHANNEL_BLACK) throw unsupportedPicture("JPEG XL in CMYK");
  }
}

ByteBuffer profileOf(const JxlFile& jxl, JxlColorProfileTarget target) {
  std::size_t length = 0;
  JxlDecoderGetICCProfileSize(jxl, target, &length);
  ByteBuffer profile(length);
  JxlDecoderGetColorAsICCProfile(jxl, target, profile.data(), length);
  return profile;
}

// A lossy file with a profile would come as linear sRGB, with the colours outside that clipped.
void askForOwnColourSpace(const JxlFile& jxl) {
  constexpr auto kOriginal = JXL_COLOR_PROFILE_TARGET_ORIGINAL;
  if (jxl.info().uses_original_profile != 0 ||
      JxlDecoderGetColorAsEncodedProfile(jxl, kOriginal, nullptr) == JXL_DEC_SUCCESS)
    return;
  const ByteBuffer profile = profileOf(jxl, kOriginal);
  JxlDecoderSetCms(jxl, *JxlGetDefaultCms());
  if (JxlDecoderSetOutputColorProfile(jxl, nullptr, profile.data(), profile.size()) != JXL_DEC_SUCCESS)
    throw damagedPicture("its colour profile cannot be read");
}

void readJxlColour(const JxlFile& jxl, Header& header) {
  constexpr auto kOfPixels = JXL_COLOR_PROFILE_TARGET_DATA;
  JxlColorEncoding encoding{};
  if (JxlDecoderGetColorAsEncodedProfile(jxl, kOfPixels, &encoding) == JXL_DEC_SUCCESS) {
    // JPEG XL numbers these as ITU-T H.273 does, but has one number for P3 with either white.
    ColourCodes codes{.transfer = static_cast<std::uint8_t>(encoding.transfer_function)};
    if (encoding.color_space != JXL_COLOR_SPACE_GRAY)
      codes.primaries =
          encoding.primaries == JXL_PRIMARIES_P3 ? ColourCodes::kDisplayP3Primaries : encoding.primaries;
    const bool fitsCodes =
        encoding.white_point == JXL_WHITE_POINT_D65 && codes.primaries != JXL_PRIMARIES_CUSTOM;
    const bool isSrgb = codes.isSrgb() && encoding.transfer_function == JXL_TRANSFER_FUNCTION_SRGB;
    if (fitsCodes && (codes.isHdr() || isSrgb)) return header.setColourCodes(codes.primaries, codes.transfer);
  }
  header.metadata.profile = profileOf(jxl, kOfPixels);
}

Header readJxl(ByteView file) {
  constexpr std::size_t kMostBoxBytes = 1 << 20;
  JxlFile jxl(file, JXL_DEC_COLOR_ENCODING | JXL_DEC_FRAME | JXL_DEC_BOX);
  Header header{.frames = 0};
  ByteBuffer exif;
  ByteBuffer* box = nullptr;
  for (;;) {
    const JxlDecoderStatus event = jxl.nextEvent();
    if (box != nullptr) box->resize(kMostBoxBytes - JxlDecoderReleaseBoxBuffer(jxl));
    box = nullptr;
    if (event == JXL_DEC_SUCCESS) break;
    if (event == JXL_DEC_BASIC_INFO) readJxlInfo(jxl, header);
    if (event == JXL_DEC_FRAME) ++header.frames;
    if (event == JXL_DEC_COLOR_ENCODING) {
      askForOwnColourSpace(jxl);
      readJxlColour(jxl, header);
    }
    if (event != JXL_DEC_BOX) continue;
    JxlBoxType type{};
    JxlDecoderGetBoxType(jxl, type, JXL_TRUE);
    const std::string_view name(type, sizeof type);
    header.lossy |= name == "jbrd";  // It was a JPEG.
    if (name != "Exif" && name != "xml ") continue;
    box = name == "Exif" ? &exif : &header.metadata.xmp;
    box->resize(kMostBoxBytes);
    JxlDecoderSetBoxBuffer(jxl, box->data(), box->size());
  }
  if (header.frames == 0) throw truncatedPicture();
  if (exif.size() > 4) readExif(ByteView(exif).subspan(4), header);
  header.orientation = {};
  return header;
}

class JxlFrames : public FrameSource {
 public:
  JxlFrames(ByteView file, const Header& header)
      : jxl_(file, JXL_DEC_COLOR_ENCODING | JXL_DEC_FRAME | JXL_DEC_FULL_IMAGE),
        size_(header.size),
        depth_(header.depth) {}

  Frame next() override {
    Frame frame;
    for (JxlDecoderStatus event{}; event != JXL_DEC_FULL_IMAGE;) {
      event = jxl_.nextEvent();
      if (event == JXL_DEC_SUCCESS) throw truncatedPicture();
      if (event == JXL_DEC_COLOR_ENCODING) askForOwnColourSpace(jxl_);
      if (event == JXL_DEC_FRAME) frame.milliseconds = duration();
      if (event == JXL_DEC_NEED_IMAGE_OUT_BUFFER) receiveIn(frame.samples);
    }
    return frame;
  }

 private:
  [[nodiscard]] double duration() const {
    const JxlAnimationHeader& animation = jxl_.info().animation;
    JxlFrameHeader header{};
    JxlDecoderGetFrameHeader(jxl_, &header);
    return 1000.0 * header.duration * animation.tps_denominator / std::max(animation.tps_numerator, 1U);
  }

  void receiveIn(Samples& samples) {
    const std::uint32_t channels = jxl_.info().num_color_channels + (jxl_.info().alpha_bits > 0 ? 1 : 0);
    samples.layout = {size_, static_cast<int>(channels), depth_};
    samples.bytes.resize(samples.layout.bytes());
    const JxlPixelFormat format{channels, depth_ == 8 ? JXL_TYPE_UINT8 : JXL_TYPE_UINT16, JXL_NATIVE_ENDIAN,
                                0};
    if (JxlDecoderSetImageOutBuffer(jxl_, &format, samples.bytes.data(), samples.bytes.size()) !=
        JXL_DEC_SUCCESS) {
      throw damagedPicture("its pixels and its header differ in size");
    }
  }

  JxlFile jxl_;
  Size size_;
  int depth_;
};

std::optional<ByteBuffer> tryLastFrame(ByteView file, const Header& header) {
  try {
    JxlFrames frames(file, header);
    for (int index = 1; index < header.frames; ++index) frames.next();
    return frames.next().samples.bytes;
  } catch (const Error&) {
    return std::nullopt;
  }
}

// Refuses a file that an interrupted download has left with zeros at its end. The encoder's quickest settings
// use prefix codes, which have no final check, so zeros decode as pixels. The sign is that the decoder needs
// the file's whole length, and yet its last bytes have no effect on the picture.
void checkZeroTail(ByteView file, const Header& header) {
  constexpr std::size_t kSpareBytes = 16;
  if (file.size() - withoutZeroTail(file).size() < kSpareBytes) return;
  // The zeros might be those of a channel that is not shown, or lie after the coded data.
  JxlFile jxl(file, 0);
  jxl.nextEvent();
  if (jxl.info().num_extra_channels > (jxl.info().alpha_bits > 0 ? 1 : 0)) return;
  if (tryLastFrame(file.first(file.size() - 1), header)) return;
  ByteBuffer changed(file.begin(), file.end());
  std::ranges::fill(std::span(changed).last(kSpareBytes), 0xff);
  const auto samples = tryLastFrame(changed, header);
  if (samples && samples == tryLastFrame(file, header)) throw zerosForPixels();
}

std::unique_ptr<FrameSource> openJxl(ByteView file, const Header& header, Workers& workers) {
  checkZeroTail(file, header);
  return openSource<JxlFrames>(file, header, workers);
}

}  // namespace

const ReadSupport kModuleReadSupport{readJxl, openJxl};

}  // namespace kakudai
