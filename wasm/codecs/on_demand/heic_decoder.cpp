#include <libheif/heif_sequences.h>

#include "codecs/exif.h"
#include "codecs/on_demand/hevc_plugin.h"
#include "image/conversions.h"

namespace kakudai {
namespace {

using hevc::checkHeif;

// A file's primary picture. Its others, such as a burst's, thumbnails and depth, are not frames.
class HeicPicture {
 public:
  // The file must outlast it.
  explicit HeicPicture(ByteView file) : context_(allocated(heif_context_alloc())) {
    // libheif's own limit on size lies above ours, and would come first.
    heif_security_limits& limits = *heif_context_get_security_limits(context_.get());
    const std::uint64_t mostPixels = std::exchange(limits.max_image_size_pixels, 0);
    checkHeif(heif_context_read_from_memory_without_copy(context_.get(), file.data(), file.size(), nullptr));
    limits.max_image_size_pixels = mostPixels;
    heif_image_handle* primary = nullptr;
    const heif_error error = heif_context_get_primary_image_handle(context_.get(), &primary);
    if (primary == nullptr && heif_context_has_sequence(context_.get()) != 0)
      throw unsupportedPicture("A HEIC sequence");
    checkHeif(error);
    handle_.reset(primary);
  }

  operator const heif_image_handle*() const { return handle_.get(); }

 private:
  Owned<heif_context, heif_context_free> context_;
  Owned<heif_image_handle, heif_image_handle_release> handle_;
};

ByteBuffer findMetadata(const HeicPicture& picture, const char* type, std::string_view contentType = {}) {
  const int count = heif_image_handle_get_number_of_metadata_blocks(picture, type);
  std::vector<heif_item_id> ids(count);
  heif_image_handle_get_list_of_metadata_block_IDs(picture, type, ids.data(), count);
  for (const heif_item_id id : ids) {
    if (heif_image_handle_get_metadata_content_type(picture, id) != contentType) continue;
    ByteBuffer content(heif_image_handle_get_metadata_size(picture, id));
    if (!content.empty()) checkHeif(heif_image_handle_get_metadata(picture, id, content.data()));
    return content;
  }
  return {};
}

Header readHeic(ByteView file) {
  const HeicPicture picture(file);
  Header header{.depth = heif_image_handle_get_luma_bits_per_pixel(picture) > 8 ? 16 : 8, .lossy = true};
  header.setSize(heif_image_handle_get_width(picture), heif_image_handle_get_height(picture));
  ByteBuffer& profile = header.metadata.profile;
  profile.resize(heif_image_handle_get_raw_color_profile_size(picture));
  if (!profile.empty()) checkHeif(heif_image_handle_get_raw_color_profile(picture, profile.data()));
  if (heif_content_light_level light{}; heif_image_handle_get_content_light_level(picture, &light) != 0)
    header.setContentLight(light.max_content_light_level, light.max_pic_average_light_level);
  header.metadata.xmp = findMetadata(picture, "mime", "application/rdf+xml");
  const ByteBuffer exif = findMetadata(picture, "Exif");
  if (exif.size() > 4) readExif(ByteView(exif).subspan(4), header);
  // libheif crops, turns and mirrors the picture itself.
  header.orientation = {};
  return header;
}

hevc::HeifImage decodeAs(const HeicPicture& picture, const SampleLayout& layout) {
  checkHeif(heif_register_decoder_plugin(&hevc::kPlugin));
  hevc::findings = {};
  const Owned<heif_decoding_options, heif_decoding_options_free> options(
      allocated(heif_decoding_options_alloc()));
  options->strict_decoding = 1;
  const auto [shallow, deep] =
      layout.hasAlpha() ? std::pair{heif_chroma_interleaved_RGBA, heif_chroma_interleaved_RRGGBBAA_LE}
                        : std::pair{heif_chroma_interleaved_RGB, heif_chroma_interleaved_RRGGBB_LE};
  heif_image* image = nullptr;
  checkHeif(heif_decode_image(picture, &image, heif_colorspace_RGB, layout.depth == 8 ? shallow : deep,
                              options.get()));
  return hevc::HeifImage(image);
}

Samples samplesOf(const hevc::HeifImage& image, SampleLayout layout) {
  constexpr heif_channel kAll = heif_channel_interleaved;
  layout.size = {heif_image_get_width(image.get(), kAll), heif_image_get_height(image.get(), kAll)};
  Samples samples{layout, ByteBuffer(layout.bytes())};
  std::size_t stride = 0;
  const std::uint8_t* const rows = heif_image_get_plane_readonly2(image.get(), kAll, &stride);
  for (int y = 0; y < layout.size.height; ++y)
    std::copy_n(rows + y * stride, layout.rowBytes(), &samples.bytes[layout.offset(y, 0)]);
  fillDepth(samples, heif_image_get_bits_per_pixel_range(image.get(), kAll));
  return samples;
}

// Colour codes that the container lacks are taken from the HEVC stream, which must have been decoded.
void readColourCodes(const HeicPicture& picture, Header& header) {
  constexpr int kUnspecified = 2;
  heif_color_profile_nclx* inContainer = nullptr;
  heif_image_handle_get_nclx_color_profile(picture, &inContainer);
  const Owned<heif_color_profile_nclx, heif_nclx_color_profile_free> owner(inContainer);
  const auto code = [&](auto field) -> int {
    if (inContainer != nullptr && static_cast<int>(inContainer->*field) != kUnspecified)
      return inContainer->*field;
    return hevc::findings.codes ? static_cast<int>(*hevc::findings.codes.*field) : kUnspecified;
  };
  header.setColourCodes(code(&heif_color_profile_nclx::color_primaries),
                        code(&heif_color_profile_nclx::transfer_characteristics));
}

class HeicStill : public FrameSource {
 public:
  HeicStill(ByteView file, Header header) : picture_(file), header_(std::move(header)) {}

  Frame next() override {
    const int channels = heif_image_handle_has_alpha_channel(picture_) != 0 ? 4 : 3;
    const SampleLayout layout{header_.size, channels, header_.depth};
    const hevc::HeifImage image = decodeAs(picture_, layout);
    Frame frame{samplesOf(image, layout), 0, header_};
    if (layout.hasAlpha() && heif_image_handle_is_premultiplied_alpha(picture_) != 0)
      unpremultiply(frame.samples);
    readColourCodes(picture_, *frame.header);
    return frame;
  }

 private:
  HeicPicture picture_;
  Header header_;
};

}  // namespace

const ReadSupport kModuleReadSupport{readHeic, openSource<HeicStill>};

}  // namespace kakudai
