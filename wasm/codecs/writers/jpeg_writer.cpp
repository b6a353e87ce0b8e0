#include "codecs/writers/jpeg_writer.h"

#include <cmath>
#include <new>
#include <stdexcept>

#include "codecs/gain_map.h"
#include "codecs/jpeg_segments.h"
#include "codecs/libjpeg.h"
#include "codecs/writers/packed_rows.h"

namespace kakudai {
namespace {

// From here on, halving the colour's resolution would lose more than the quantisation does.
constexpr int kFullChromaQuality = 90;

class JpegWriter : public FrameSink {
 public:
  JpegWriter(const SinkSpec& spec, Workers& workers)
      : packer_(openPackedRows(spec, workers)),
        rowBytes_(spec.layout.rowBytes()),
        gainMap_(spec.metadata.gainMap) {
    info_.err = jpeg_std_error(&errors_);
    info_.client_data = this;
    errors_.error_exit = [](j_common_ptr info) {
      if (info->err->msg_code == JERR_OUT_OF_MEMORY) throw std::bad_alloc();
      throw std::logic_error(info->err->jpeg_message_table[info->err->msg_code]);
    };
    jpeg_create_compress(&info_);
    info_.dest = &destination_;
  }
  JpegWriter(const JpegWriter&) = delete;
  JpegWriter& operator=(const JpegWriter&) = delete;
  ~JpegWriter() override { jpeg_destroy_compress(&info_); }

  void start(const SinkSpec& spec) {
    info_.image_width = spec.layout.size.width;
    info_.image_height = spec.layout.size.height;
    info_.input_components = spec.layout.channels;
    info_.in_color_space = spec.layout.channels == 1 ? JCS_GRAYSCALE : JCS_RGB;
    jpeg_set_defaults(&info_);
    jpeg_set_quality(&info_, spec.quality, TRUE);
    info_.optimize_coding = TRUE;
    if (spec.quality >= kFullChromaQuality)
      info_.comp_info[0].h_samp_factor = info_.comp_info[0].v_samp_factor = 1;
    const Metadata& metadata = spec.metadata;
    if (metadata.resolution) setResolution(*metadata.resolution);
    jpeg_start_compress(&info_, TRUE);
    describe(kExifSegment, metadata.exif);
    describe(kXmpSegment, metadata.xmp);
    if (!metadata.profile.empty())
      jpeg_write_icc_profile(&info_, metadata.profile.data(), metadata.profile.size());
  }

  void write(const Rows& rows) override {
    packer_->write(rows);
    ByteBuffer samples = packer_->take();
    for (int y = 0; y < rows.count; ++y) {
      JSAMPROW row = &samples[y * rowBytes_];
      jpeg_write_scanlines(&info_, &row, 1);
    }
    if (!isFinished()) return;
    jpeg_finish_compress(&info_);
    if (gainMap_) attachGainMap(*gainMap_, output_);
  }

  // A file with a gain map states the photo's length near its start, so nothing leaves before that is known.
  ByteBuffer take() override { return gainMap_ && !isFinished() ? ByteBuffer() : std::exchange(output_, {}); }

 private:
  [[nodiscard]] bool isFinished() const { return info_.next_scanline == info_.image_height; }

  void setResolution(const Resolution& resolution) {
    const auto density = [&](double value) {
      return std::lround(
          std::clamp<double>(resolution.absolute ? value / kInchesPerMetre : value, 1, UINT16_MAX));
    };
    info_.density_unit = resolution.absolute ? 1 : 0;
    info_.X_density = density(resolution.x);
    info_.Y_density = density(resolution.y);
  }

  void describe(SegmentKind kind, ByteView data) {
    if (data.empty()) return;
    ByteBuffer segment(kind.name.begin(), kind.name.end());
    append(segment, data);
    jpeg_write_marker(&info_, kind.marker, segment.data(), segment.size());
  }

  static void drain(j_compress_ptr info, std::size_t unused) {
    auto& writer = *static_cast<JpegWriter*>(info->client_data);
    append(writer.output_, ByteView(writer.buffer_).first(writer.buffer_.size() - unused));
    info->dest->next_output_byte = writer.buffer_.data();
    info->dest->free_in_buffer = writer.buffer_.size();
  }

  std::unique_ptr<FrameSink> packer_;
  std::size_t rowBytes_;
  std::optional<GainMap> gainMap_;
  ByteBuffer buffer_ = ByteBuffer(1 << 16);
  ByteBuffer output_;
  jpeg_error_mgr errors_{};
  jpeg_compress_struct info_{};
  jpeg_destination_mgr destination_{
      .next_output_byte = buffer_.data(),
      .free_in_buffer = buffer_.size(),
      .init_destination = [](j_compress_ptr /*info*/) {},
      .empty_output_buffer = [](j_compress_ptr info) -> boolean {
        drain(info, 0);
        return TRUE;
      },
      .term_destination = [](j_compress_ptr info) { drain(info, info->dest->free_in_buffer); }};
};

}  // namespace

std::unique_ptr<FrameSink> openJpegWriter(const SinkSpec& spec, Workers& workers) {
  auto writer = std::make_unique<JpegWriter>(spec, workers);
  writer->start(spec);
  return writer;
}

}  // namespace kakudai
