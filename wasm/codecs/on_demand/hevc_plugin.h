#pragma once

#include <libde265/de265.h>
#include <libheif/heif.h>
#include <libheif/heif_plugin.h>

#include <array>
#include <exception>
#include <vector>

#include "codecs/on_demand/module.h"

// Lets libheif decode HEVC with libde265. Its own plugin switches deblocking and SAO off under Emscripten,
// and passes a damaged picture on as if it were whole.
namespace kakudai::hevc {

// A picture's NAL units, each after its length.
inline std::vector<ByteView> splitUnits(ByteView stream) {
  std::vector<ByteView> units;
  for (ByteReader reader(stream); asText(reader.rest()).find_first_not_of('\0') != std::string_view::npos;)
    units.push_back(reader.take(reader.u32()));
  std::erase_if(units, [](ByteView unit) { return unit.empty(); });
  return units;
}

class Picture {
 public:
  Picture(ByteView stream, const heif_security_limits& limits) : decoder_(allocated(de265_new_decoder())) {
    de265_security_limits& own = *de265_get_security_limits(decoder_.get());
    own.max_image_size_pixels = std::min<std::uint64_t>(limits.max_image_size_pixels, UINT32_MAX);
    own.max_NAL_size_bytes = stream.size();
    de265_set_parameter_bool(decoder_.get(), DE265_DECODER_PARAM_SUPPRESS_FAULTY_PICTURES, 1);
    for (const ByteView unit : splitUnits(stream))
      check(de265_push_NAL(decoder_.get(), unit.data(), static_cast<int>(unit.size()), 0, nullptr));
    check(de265_flush_data(decoder_.get()));
    for (int more = 1; more != 0 && image_ == nullptr; image_ = de265_peek_next_picture(decoder_.get()))
      check(de265_decode(decoder_.get(), &more));
    if (image_ == nullptr) throw lostPixels("libde265 could not decode it");
  }

  operator const de265_image*() const { return image_; }

  [[nodiscard]] int planes() const { return de265_get_chroma_format(image_) == de265_chroma_mono ? 1 : 3; }
  [[nodiscard]] int bits(int plane) const { return de265_get_bits_per_pixel(image_, plane); }
  [[nodiscard]] Size size(int plane) const {
    return {de265_get_image_width(image_, plane), de265_get_image_height(image_, plane)};
  }

  [[nodiscard]] ByteView row(int plane, int y) const {
    int stride = 0;
    const std::uint8_t* const samples = de265_get_image_plane(image_, plane, &stride);
    const std::size_t sampleBytes = bits(plane) > 8 ? 2 : 1;
    return {samples + static_cast<std::size_t>(y) * stride, sampleBytes * size(plane).width};
  }

  // `other` must have the same size and depth.
  [[nodiscard]] bool hasSamplesOf(const Picture& other) const {
    for (int plane = 0; plane < planes(); ++plane) {
      for (int y = 0; y < size(plane).height; ++y) {
        if (!std::ranges::equal(row(plane, y), other.row(plane, y))) return false;
      }
    }
    return true;
  }

 private:
  static void check(de265_error error) {
    if (error == DE265_ERROR_OUT_OF_MEMORY) throw std::bad_alloc();
    if (de265_isOK(error) == 0) throw lostPixels(de265_get_error_text(error));
  }

  Owned<de265_decoder_context, de265_free_decoder> decoder_;
  const de265_image* image_ = nullptr;
};

// A slice's data never ends in a zero byte. So zeros there are either padding, which has no effect on the
// picture, or what an interrupted download left.
inline void checkZeroTails(ByteView stream, const Picture& picture, const heif_security_limits& limits) {
  constexpr int kSliceTypes = 32;
  ByteBuffer filled(stream.begin(), stream.end());
  for (const ByteView unit : splitUnits(stream)) {
    if (unit[0] >> 1 >= kSliceTypes) continue;
    const ByteView zeros = unit.subspan(asText(unit).find_last_not_of('\0') + 1);
    std::fill_n(filled.data() + (zeros.data() - stream.data()), zeros.size(), 0xff);
  }
  if (!std::ranges::equal(filled, stream) && !picture.hasSamplesOf(Picture(filled, limits)))
    throw zerosForPixels();
}

// What libheif does not pass on from a plugin.
struct Findings {
  // libheif makes the same error of any exception.
  std::exception_ptr failure;
  // Of the first stream, which holds colour and not alpha. libheif's conversion to RGB forgets them.
  std::optional<heif_color_profile_nclx> codes;
};

inline Findings findings;

inline void checkHeif(const heif_error& error) {
  if (error.code == heif_error_Ok) return;
  if (findings.failure) std::rethrow_exception(std::exchange(findings.failure, {}));
  std::string reason = error.message;
  reason.erase(reason.find_last_not_of(" \n") + 1);
  if (error.code == heif_error_Memory_allocation_error && error.subcode == heif_suberror_Unspecified)
    throw std::bad_alloc();
  if (error.code == heif_error_Unsupported_filetype || error.code == heif_error_Unsupported_feature ||
      error.code == heif_error_Plugin_loading_error) {
    throw unsupportedPicture("This kind of HEIC (" + reason + ")");
  }
  throw lostPixels(reason);
}

using HeifImage = Owned<heif_image, heif_image_release>;

inline HeifImage toHeifImage(const Picture& picture, const heif_security_limits& limits) {
  heif_image* made = nullptr;
  // The two libraries number the kinds of chroma alike.
  checkHeif(heif_image_create(picture.size(0).width, picture.size(0).height,
                              picture.planes() == 1 ? heif_colorspace_monochrome : heif_colorspace_YCbCr,
                              static_cast<heif_chroma>(de265_get_chroma_format(picture)), &made));
  HeifImage image(made);
  for (int plane = 0; plane < picture.planes(); ++plane) {
    if (picture.bits(plane) != picture.bits(0)) throw unsupportedPicture("HEIC with two depths");
    const heif_channel channel = std::array{heif_channel_Y, heif_channel_Cb, heif_channel_Cr}[plane];
    const Size size = picture.size(plane);
    checkHeif(heif_image_add_plane_safe(made, channel, size.width, size.height, picture.bits(0), &limits));
    std::size_t stride = 0;
    std::uint8_t* const samples = heif_image_get_plane2(made, channel, &stride);
    for (int y = 0; y < size.height; ++y) std::ranges::copy(picture.row(plane, y), samples + y * stride);
  }
  // libheif's setters store "unspecified" for a code that they do not know.
  heif_color_profile_nclx codes{.version = 1};
  heif_nclx_color_profile_set_color_primaries(&codes, de265_get_image_colour_primaries(picture));
  heif_nclx_color_profile_set_transfer_characteristics(&codes,
                                                       de265_get_image_transfer_characteristics(picture));
  heif_nclx_color_profile_set_matrix_coefficients(&codes, de265_get_image_matrix_coefficients(picture));
  codes.full_range_flag = de265_get_image_full_range_flag(picture);
  checkHeif(heif_image_set_nclx_color_profile(made, &codes));
  if (!findings.codes) findings.codes = codes;
  return image;
}

inline heif_error decodeStream(void* stream, heif_image** image, std::uintptr_t* /*tag*/,
                               const heif_security_limits* limits) {
  try {
    const ByteView bytes = *static_cast<ByteBuffer*>(stream);
    const Picture picture(bytes, *limits);
    checkZeroTails(bytes, picture, *limits);
    *image = toHeifImage(picture, *limits).release();
    return heif_error_success;
  } catch (...) {
    findings.failure = std::current_exception();
    throw;
  }
}

// libheif opens a stream, which here is a ByteBuffer, for each picture or tile.
inline constexpr heif_decoder_plugin kPlugin{
    .plugin_api_version = 5,
    .get_plugin_name = [] { return "libde265"; },
    .does_support_format =
        [](heif_compression_format format) { return format == heif_compression_HEVC ? 1 : 0; },
    // libheif requires this function, but never calls it.
    .new_decoder = [](void** /*stream*/) { return heif_error_success; },
    .free_decoder = [](void* stream) { delete static_cast<ByteBuffer*>(stream); },
    .id_name = "libde265",
    .new_decoder2 =
        [](void** stream, const heif_decoder_plugin_options* /*options*/) {
          *stream = new ByteBuffer;
          return heif_error_success;
        },
    .push_data2 =
        [](void* stream, const void* bytes, std::size_t count, std::uintptr_t /*tag*/) {
          append(*static_cast<ByteBuffer*>(stream), ByteView(static_cast<const std::uint8_t*>(bytes), count));
          return heif_error_success;
        },
    .flush_data = [](void* /*stream*/) { return heif_error_success; },
    .decode_next_image2 = decodeStream};

}  // namespace kakudai::hevc
