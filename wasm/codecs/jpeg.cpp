#include <array>
#include <cmath>
#include <cstdlib>
#include <functional>
#include <new>

#include "codecs/exif.h"
#include "codecs/formats.h"
#include "codecs/gain_map.h"
#include "codecs/jpeg_segments.h"
#include "codecs/libjpeg.h"
#include "codecs/text_coding.h"
#include "codecs/writers/jpeg_writer.h"

namespace kakudai {
namespace {

// libjpeg goes on through damage with a warning. This makes an error of each that means lost pixels.
class JpegFile {
 public:
  explicit JpegFile(ByteView file) : file_(withoutZeroTail(withoutTrailer(withoutZeroTail(file)))) {
    info_.err = jpeg_std_error(&errors_);
    info_.client_data = this;
    errors_.error_exit = [](j_common_ptr info) { static_cast<JpegFile*>(info->client_data)->fail(); };
    errors_.emit_message = [](j_common_ptr info, int /*level*/) {
      static_cast<JpegFile*>(info->client_data)->hear();
    };
    jpeg_create_decompress(&info_);
  }
  JpegFile(const JpegFile&) = delete;
  JpegFile& operator=(const JpegFile&) = delete;
  ~JpegFile() { jpeg_destroy_decompress(&info_); }

  jpeg_decompress_struct& readHeader() {
    jpeg_mem_src(&info_, file_.data(), file_.size());
    jpeg_save_markers(&info_, JPEG_APP0 + 2, UINT16_MAX);  // the profile
    jpeg_read_header(&info_, TRUE);
    return info_;
  }

 private:
  [[noreturn]] void fail() {
    const int code = errors_.msg_code;
    if (code == JERR_OUT_OF_MEMORY) throw std::bad_alloc();
    if (code == JERR_BAD_PRECISION && info_.data_precision == 12) throw unsupportedPicture("12-bit JPEG");
    if (code == JERR_SOF_UNSUPPORTED) throw unsupportedPicture("Lossless or hierarchical JPEG");
    if (ended_) throw truncatedPicture();
    std::array<char, JMSG_LENGTH_MAX> text{};
    errors_.format_message(reinterpret_cast<j_common_ptr>(&info_), text.data());
    throw lostPixels(text.data());
  }

  void hear() {
    switch (errors_.msg_code) {
      case JTRC_SOS:
      case JTRC_DHT:
      case JTRC_DQT:
        inScan_ = errors_.msg_code == JTRC_SOS;
        return;
      case JWRN_JPEG_EOF:
        ended_ = true;
        return;
      case JWRN_EXTRANEOUS_DATA:
        if (inScan_ && !areStray(errors_.msg_parm.i[0], errors_.msg_parm.i[1])) fail();
        return;
      case JWRN_HIT_MARKER:
      case JWRN_HUFF_BAD_CODE:
      case JWRN_ARITH_BAD_CODE:
      case JWRN_MUST_RESYNC:
      case JWRN_BOGUS_PROGRESSION:
        fail();
      default:
        return;
    }
  }

  // Bytes are left over after the coded data where a writer padded it, but also where damage has put the
  // decoder out of step. They count as padding if they are few, or are one byte repeated that does not also
  // end the data.
  [[nodiscard]] bool areStray(std::size_t count, int marker) const {
    constexpr std::size_t kReadAhead = 8;
    const bool isRestart = marker >= JPEG_RST0 && marker < JPEG_RST0 + 8;
    if (count <= (isRestart ? kReadAhead : 1)) return true;
    if (ended_) return false;
    const std::string_view before = asText(file_).substr(0, file_.size() - info_.src->bytes_in_buffer);
    const std::size_t repeats = before.size() - 1 - before.find_last_not_of(before.back());
    return repeats >= count && repeats <= count + kReadAhead;
  }

  ByteView file_;
  jpeg_error_mgr errors_{};
  jpeg_decompress_struct info_{};
  bool inScan_ = false;
  bool ended_ = false;
};

// Judges by the 21 lowest frequencies: they hold most of a picture, and encoders differ most in the others.
int qualityOf(const JQUANT_TBL* table) {
  constexpr double kSumAtQuality50 = 384;
  if (table == nullptr) return 0;
  double sum = 0;
  for (int row = 0; row < 6; ++row) {
    for (int column = 0; row + column < 6; ++column) sum += table->quantval[row * DCTSIZE + column];
  }
  const double coarseness = sum / kSumAtQuality50;
  return std::max<int>(1, std::lround(coarseness <= 1 ? 100 - 50 * coarseness : 50 / coarseness));
}

void readDescriptions(const JpegSegments& segments, Header& header) {
  Metadata& metadata = header.metadata;
  readExif(segments.find(kExifSegment), header);
  readCameraColourSpace(segments.find(kExifSegment), metadata);
  append(metadata.xmp, segments.find(kXmpSegment));
  append(metadata.iptc, segments.find(kPhotoshopSegment));
  metadata.addText("Comment", decodeText(segments.find(kCommentSegment)));
  metadata.gainMap = findGainMap(segments, header.orientation);
}

Header readJpeg(ByteView file) {
  JpegFile jpeg(file);
  jpeg_decompress_struct& info = jpeg.readHeader();
  Header header{.lossy = true};
  if (info.num_components == 4) header.metadata.model = ColourModel::Cmyk;
  header.setSize(info.image_width, info.image_height);
  header.jpegQuality = qualityOf(info.quant_tbl_ptrs[info.comp_info[0].quant_tbl_no % NUM_QUANT_TBLS]);
  const double unitsPerMetre = info.density_unit == 2 ? 100 : kInchesPerMetre;
  header.setResolution(info.X_density, info.Y_density, info.density_unit == 0 ? 0 : unitsPerMetre);
  JOCTET* profile = nullptr;
  unsigned length = 0;
  jpeg_read_icc_profile(&info, &profile, &length);
  const std::unique_ptr<JOCTET, decltype(&std::free)> owner(profile, std::free);
  append(header.metadata.profile, ByteView(profile, length));
  readDescriptions(JpegSegments(file), header);
  return header;
}

// A file that was cut between two scans and closed again gives no warning.
void checkScans(const jpeg_decompress_struct& info) {
  for (int component = 0; component < info.num_components; ++component) {
    const bool isCoarse =
        info.coef_bits != nullptr && std::ranges::count(info.coef_bits[component], 0) < DCTSIZE2;
    if (isCoarse || info.comp_info[component].quant_table == nullptr) throw truncatedPicture();
  }
}

std::unique_ptr<FrameSource> decodeJpeg(ByteView file, const Header& header, Workers& /*workers*/) {
  JpegFile jpeg(file);
  jpeg_decompress_struct& info = jpeg.readHeader();
  if (info.out_color_space == JCS_UNKNOWN) throw unsupportedPicture("JPEG with this number of channels");
  jpeg_start_decompress(&info);
  checkScans(info);
  const SampleLayout layout{header.size, info.output_components};
  Samples samples{layout, ByteBuffer(layout.bytes())};
  for (int y = 0; y < layout.size.height; ++y) {
    JSAMPROW row = &samples.bytes[layout.offset(y, 0)];
    jpeg_read_scanlines(&info, &row, 1);
  }
  // Every viewer takes the inks as inverted, with Adobe's marker or without.
  if (header.metadata.model == ColourModel::Cmyk)
    std::ranges::transform(samples.bytes, samples.bytes.begin(), std::bit_not<std::uint8_t>());
  jpeg_finish_decompress(&info);
  return oneFrame(std::move(samples));
}

bool isJpeg(ByteView file) { return hasAt(file, 0, kJpegSignature); }

// A segment holds 65,533 bytes. This leaves room for its name, the packet's frame and a gain map's entry.
constexpr std::size_t kMostSegmentContent = 63'000;

constexpr ReadSupport kJpegReadSupport{readJpeg, decodeJpeg};

}  // namespace

const Format kJpeg{"jpeg", isJpeg, &kJpegReadSupport,
                   WriteSupport{.defaultQuality = 92,
                                .holdsAlpha = false,
                                .holdsGainMap = true,
                                .mostMetadataBytes = kMostSegmentContent,
                                .open = openJpegWriter}};

}  // namespace kakudai
