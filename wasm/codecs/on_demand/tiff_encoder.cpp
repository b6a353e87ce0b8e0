#include <optional>
#include <stdexcept>

#include "codecs/exif.h"
#include "codecs/on_demand/tiff_file.h"

namespace kakudai {
namespace {

class TiffWriter : public FileWriter {
 public:
  void startFrame(const SinkSpec& spec) override {
    const Exif exif(spec.metadata.exif);
    const bool isFirst = !tiff_;
    // In the byte order of the EXIF data, whose tables then go in as they are.
    if (isFirst) tiff_.emplace(file_, exif.endian);
    layout_ = spec.layout;
    row_ = 0;
    describePixels();
    describeSource(spec.metadata);
    if (isFirst) addExif(exif);
  }

  void write(ByteBuffer rows) override {
    if (layout_.depth == 16)
      TIFFSwabArrayOfShort(reinterpret_cast<std::uint16_t*>(rows.data()), rows.size() / 2);
    for (std::size_t at = 0; at < rows.size(); at += layout_.rowBytes())
      check(TIFFWriteScanline(*tiff_, &rows[at], row_++));
    if (row_ == layout_.size.height) check(TIFFWriteDirectory(*tiff_));
  }

  ByteBuffer finish() override {
    tiff_.reset();
    return std::move(file_);
  }

 private:
  void check(int status) {
    if (status == 1) return;
    const auto messages = tiff_->takeMessages();
    throw std::runtime_error(messages.empty() ? "libtiff failed" : messages.back());
  }

  template <typename... Values>
  void set(std::uint32_t tag, Values... values) {
    check(TIFFSetField(*tiff_, tag, values...));
  }

  void describePixels() {
    constexpr std::size_t kStripBytes = 1 << 18;
    constexpr std::uint16_t kStraightAlpha = EXTRASAMPLE_UNASSALPHA;
    set(TIFFTAG_IMAGEWIDTH, layout_.size.width);
    set(TIFFTAG_IMAGELENGTH, layout_.size.height);
    set(TIFFTAG_BITSPERSAMPLE, layout_.depth);
    set(TIFFTAG_SAMPLESPERPIXEL, layout_.channels);
    set(TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG);
    set(TIFFTAG_PHOTOMETRIC, layout_.channels < 3 ? PHOTOMETRIC_MINISBLACK : PHOTOMETRIC_RGB);
    if (layout_.hasAlpha()) set(TIFFTAG_EXTRASAMPLES, 1, &kStraightAlpha);
    set(TIFFTAG_COMPRESSION, COMPRESSION_ADOBE_DEFLATE);
    set(TIFFTAG_ZIPQUALITY, 3);
    set(TIFFTAG_PREDICTOR, PREDICTOR_HORIZONTAL);
    set(TIFFTAG_ROWSPERSTRIP, std::max<std::uint32_t>(kStripBytes / layout_.rowBytes(), 1));
  }

  void describeSource(const Metadata& metadata) {
    if (!metadata.profile.empty()) set(TIFFTAG_ICCPROFILE, metadata.profile.size(), metadata.profile.data());
    if (!metadata.xmp.empty()) set(TIFFTAG_XMLPACKET, metadata.xmp.size(), metadata.xmp.data());
    if (!metadata.resolution) return;
    const auto [x, y, absolute] = *metadata.resolution;
    set(TIFFTAG_RESOLUTIONUNIT, absolute ? RESUNIT_INCH : RESUNIT_NONE);
    set(TIFFTAG_XRESOLUTION, absolute ? x / kInchesPerMetre : x);
    set(TIFFTAG_YRESOLUTION, absolute ? y / kInchesPerMetre : y);
  }

  void addExif(const Exif& exif) {
    for (const auto& [tag, entry] : exif.main) {
      if (entry.type == TIFF_ASCII) set(tag, std::string(asText(entry.values)).c_str());
    }
    if (!exif.shot.empty()) set(TIFFTAG_EXIFIFD, std::uint64_t{exif.appendTable(file_, exif.shot)});
    if (!exif.place.empty()) set(TIFFTAG_GPSIFD, std::uint64_t{exif.appendTable(file_, exif.place)});
  }

  ByteBuffer file_;
  std::optional<TiffFile> tiff_;
  SampleLayout layout_;
  int row_ = 0;
};

}  // namespace

std::unique_ptr<FileWriter> openModuleWriter() { return std::make_unique<TiffWriter>(); }

}  // namespace kakudai
