#include <algorithm>
#include <cstring>

#include "codecs/exif.h"
#include "codecs/on_demand/tiff_checksums.h"
#include "codecs/on_demand/tiff_file.h"
#include "image/conversions.h"

namespace kakudai {
namespace {

bool mentions(const std::string& message, std::string_view words) {
  return message.find(words) != std::string::npos;
}

// Any other message during decoding means lost pixels.
constexpr std::string_view kHarmless[] = {"Old-style LZW",    "not terminated with EOI",
                                          "old-style JPEG",   "JPEG strip size exceeds",
                                          "progressive mode", "Subsampling"};

void checkDecoding(TiffFile& tiff, bool succeeded) {
  for (const std::string& message : tiff.takeMessages()) {
    if (std::ranges::none_of(kHarmless, [&](auto words) { return mentions(message, words); }))
      throw lostPixels(message);
  }
  if (!succeeded) throw truncatedPicture();
}

// A thumbnail, a level of a pyramid or a mask.
bool isExtra(const TiffFile& tiff) {
  return (tiff.get<std::uint32_t>(TIFFTAG_SUBFILETYPE) & (FILETYPE_REDUCEDIMAGE | FILETYPE_MASK)) != 0 ||
         tiff.get<std::uint16_t>(TIFFTAG_PHOTOMETRIC) == PHOTOMETRIC_MASK;
}

// Goes through a file's pages, starting at the first. Extras are pages only in a file that has nothing else.
class PageFinder {
 public:
  explicit PageFinder(TiffFile& tiff) : tiff_(tiff) {
    if (!isExtra(tiff) || findNext()) return;
    skipsExtras_ = false;
    if (TIFFSetDirectory(tiff, 0) == 0) throw truncatedPicture();
  }

  bool findNext() {
    do {
      tiff_.takeMessages();
      if (TIFFReadDirectory(tiff_) == 0) return false;
    } while (skipsExtras_ && isExtra(tiff_));
    return true;
  }

 private:
  TiffFile& tiff_;
  bool skipsExtras_ = true;
};

// How a page stores its pixels.
struct Storage {
  explicit Storage(TiffFile& tiff)
      : compression(tiff.get<std::uint16_t>(TIFFTAG_COMPRESSION)),
        model(tiff.get<std::uint16_t>(TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK)),
        bits(tiff.get<std::uint16_t>(TIFFTAG_BITSPERSAMPLE)),
        samples(tiff.get<std::uint16_t>(TIFFTAG_SAMPLESPERPIXEL)),
        hasPlanes(tiff.get<std::uint16_t>(TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE) {
    if (TIFFIsCODECConfigured(compression) == 0) {
      const TIFFCodec* const codec = TIFFFindCODEC(compression);
      throw unsupportedPicture("TIFF with compression " +
                               (codec != nullptr ? codec->name : std::to_string(compression)));
    }
    const int format = tiff.get<std::uint16_t>(TIFFTAG_SAMPLEFORMAT);
    if ((format != SAMPLEFORMAT_UINT && format != SAMPLEFORMAT_VOID) || bits > 16 || bits == 0) {
      throw unsupportedPicture("TIFF with floating-point, signed or 32-bit samples");
    }
    if (model == PHOTOMETRIC_YCBCR && compression == COMPRESSION_JPEG && !hasPlanes) {
      TIFFSetField(tiff, TIFFTAG_JPEGCOLORMODE, JPEGCOLORMODE_RGB);
      model = PHOTOMETRIC_RGB;
    }
    if (model > PHOTOMETRIC_ICCLAB) throw unsupportedPicture("TIFF with this colour model");
    if (model == PHOTOMETRIC_RGB || isConverted() || isLab()) colours = 3;
    if (model == PHOTOMETRIC_SEPARATED) colours = 4;
    if (samples < colours) throw damagedPicture("it has too few samples for its colour model");

    // An extra channel that is declared as neither kind of alpha is something else, such as a saved
    // selection.
    const auto extras = tiff.list<std::uint16_t, std::uint16_t>(TIFFTAG_EXTRASAMPLES);
    const bool isUndeclared = std::ranges::any_of(
        tiff.takeMessages(), [](auto& text) { return mentions(text, "as ExtraSamples"); });
    isPremultiplied = !extras.empty() && extras[0] == EXTRASAMPLE_ASSOCALPHA;
    hasAlpha = samples > colours && (isUndeclared || extras.empty() || extras[0] != EXTRASAMPLE_UNSPECIFIED);
  }

  // libtiff makes 8-bit RGB of it.
  [[nodiscard]] bool isConverted() const { return model == PHOTOMETRIC_YCBCR; }
  [[nodiscard]] bool isLab() const { return model == PHOTOMETRIC_CIELAB || model == PHOTOMETRIC_ICCLAB; }

  std::uint16_t compression;
  int model;
  int bits;
  int samples;
  bool hasPlanes;
  int colours = 1;
  bool hasAlpha = false;
  bool isPremultiplied = false;
};

Header readPage(const TiffFile& tiff, const Storage& storage) {
  Header header{.orientation = Orientation::fromExif(tiff.get<std::uint16_t>(TIFFTAG_ORIENTATION)),
                .lossy = storage.compression == COMPRESSION_JPEG || storage.compression == COMPRESSION_OJPEG};
  if (storage.model == PHOTOMETRIC_SEPARATED) header.metadata.model = ColourModel::Cmyk;
  if (storage.isLab()) header.metadata.model = ColourModel::Lab;
  header.setSize(tiff.get<std::uint32_t>(TIFFTAG_IMAGEWIDTH), tiff.get<std::uint32_t>(TIFFTAG_IMAGELENGTH));
  const int unit = tiff.get<std::uint16_t>(TIFFTAG_RESOLUTIONUNIT);
  const double unitsPerMetre = unit == RESUNIT_CENTIMETER ? 100 : kInchesPerMetre;
  header.setResolution(tiff.get<float>(TIFFTAG_XRESOLUTION), tiff.get<float>(TIFFTAG_YRESOLUTION),
                       unit == RESUNIT_NONE ? 0 : unitsPerMetre);
  append(header.metadata.profile, tiff.list<std::uint8_t, std::uint32_t>(TIFFTAG_ICCPROFILE));
  append(header.metadata.xmp, tiff.list<std::uint8_t, std::uint32_t>(TIFFTAG_XMLPACKET));
  return header;
}

Header readTiff(ByteView file) {
  if (hasAt(file, 8, "CR\x02")) throw unsupportedPicture("Camera raw");
  TiffFile tiff(file);
  if (isExtra(tiff) && !tiff.list<std::uint64_t, std::uint16_t>(TIFFTAG_SUBIFD).empty())
    throw unsupportedPicture("Camera raw");
  PageFinder pages(tiff);
  Header header = readPage(tiff, Storage(tiff));
  header.paged = true;
  while (TIFFLastDirectory(tiff) == 0) {
    const bool isFound = pages.findNext();
    // A page that cannot be read is counted, so that it fails the job that gets to it.
    if (isFound || !tiff.takeMessages().empty()) ++header.frames;
    if (!isFound) break;
  }
  return header;
}

// Samples of other depths are packed from the highest bit on.
template <typename Sample>
Sample sampleAt(const std::uint8_t* row, std::size_t index, int bits) {
  if (bits == 8 * sizeof(Sample)) return reinterpret_cast<const Sample*>(row)[index];
  const std::uint8_t* const bytes = row + index * bits / 8;
  return ((bytes[0] << 16 | bytes[1] << 8 | bytes[2]) >> (24 - bits - index * bits % 8)) & ((1 << bits) - 1);
}

// The numbers of the colour channels and alpha, from strips or tiles, together or plane by plane.
template <typename Sample>
void readNumbers(TiffFile& tiff, const Storage& storage, Samples& numbers) {
  constexpr tmsize_t kMostBlockBytes = 1 << 30;
  const Size size = numbers.layout.size;
  const int channels = numbers.layout.channels;
  const bool isTiled = TIFFIsTiled(tiff) != 0;
  const auto side = [&](std::uint32_t tag) {
    return static_cast<int>(std::min(tiff.get<std::uint32_t>(tag), 1U << 24));
  };
  const Size block = isTiled ? Size{side(TIFFTAG_TILEWIDTH), side(TIFFTAG_TILELENGTH)}
                             : Size{size.width, side(TIFFTAG_ROWSPERSTRIP)};
  const tmsize_t blockBytes = isTiled ? TIFFTileSize(tiff) : TIFFStripSize(tiff);
  const tmsize_t rowBytes = isTiled ? TIFFTileRowSize(tiff) : TIFFScanlineSize(tiff);
  checkDecoding(tiff, blockBytes > 0 && blockBytes < kMostBlockBytes && block.width > 0 && block.height > 0);
  ByteBuffer buffer(blockBytes + 2);
  const int together = storage.hasPlanes ? 1 : channels;
  const int step = storage.hasPlanes ? 1 : storage.samples;

  const auto readBlock = [&](Rect place, int plane) {
    const tmsize_t got = isTiled ? TIFFReadTile(tiff, buffer.data(), place.x, place.y, 0, plane)
                                 : TIFFReadEncodedStrip(tiff, TIFFComputeStrip(tiff, place.y, plane),
                                                        buffer.data(), blockBytes);
    checkDecoding(tiff, got >= place.height * rowBytes);
    for (int y = 0; y < place.height; ++y) {
      auto* out =
          reinterpret_cast<Sample*>(&numbers.bytes[numbers.layout.offset(place.y + y, place.x)]) + plane;
      for (int x = 0; x < place.width; ++x, out += numbers.layout.channels) {
        for (int at = 0; at < together; ++at)
          out[at] = sampleAt<Sample>(&buffer[y * rowBytes], x * step + at, storage.bits);
      }
    }
  };
  for (int plane = 0; plane < channels; plane += together) {
    for (int y = 0; y < size.height; y += block.height) {
      for (int x = 0; x < size.width; x += block.width)
        readBlock(Rect{x, y, block.width, block.height}.within(wholeOf(size)), plane);
    }
  }
}

// TIFF's CIELab has signed a and b. Its 16-bit numbers count 256 to a step of 8 bits, where ICC version 4 has
// 257.
template <typename Sample>
void encodeLabAsIcc(const Storage& storage, Samples& samples) {
  constexpr std::uint32_t kWhite = static_cast<Sample>(-1);
  const bool isSigned = storage.model == PHOTOMETRIC_CIELAB;
  for (std::size_t at = 0; at < samples.bytes.size(); at += samples.layout.pixelBytes()) {
    auto* const lab = reinterpret_cast<Sample*>(&samples.bytes[at]);
    for (int channel = isSigned ? 1 : 0; channel < 3; ++channel) {
      const std::uint32_t value = isSigned ? lab[channel] ^ (kWhite / 2 + 1) : lab[channel];
      lab[channel] = std::min(value + (value >> 8), kWhite);
    }
  }
}

template <typename Sample>
Samples applyPalette(const TiffFile& tiff, const Storage& storage, const Samples& numbers) {
  std::array<const std::uint16_t*, 3> maps{};
  if (TIFFGetField(tiff, TIFFTAG_COLORMAP, maps.data(), &maps[1], &maps[2]) == 0)
    throw damagedPicture("it has no palette");
  const int entries = 1 << storage.bits;
  // Old writers store 8-bit colours, and the others fill the low byte in different ways.
  const bool isOld =
      std::ranges::all_of(maps, [&](auto* map) { return *std::max_element(map, map + entries) < 256; });
  const SampleLayout layout{numbers.layout.size, storage.hasAlpha ? 4 : 3, numbers.layout.depth};
  Samples rgb{layout, ByteBuffer(layout.bytes())};
  const auto* in = reinterpret_cast<const Sample*>(numbers.bytes.data());
  for (std::size_t at = 0; at < rgb.bytes.size(); at += layout.pixelBytes(), in += numbers.layout.channels) {
    auto* const out = reinterpret_cast<Sample*>(&rgb.bytes[at]);
    const int index = *in >> (8 * sizeof(Sample) - storage.bits);
    for (int channel = 0; channel < 3; ++channel)
      out[channel] = maps[channel][index] >> (isOld || sizeof(Sample) == 2 ? 0 : 8);
    if (storage.hasAlpha) out[3] = in[1];
  }
  return rgb;
}

template <typename Sample>
Samples readStored(TiffFile& tiff, const Storage& storage, Size size) {
  const SampleLayout layout{size, storage.colours + (storage.hasAlpha ? 1 : 0), 8 * sizeof(Sample)};
  Samples samples{layout, ByteBuffer(layout.bytes())};
  readNumbers<Sample>(tiff, storage, samples);
  fillDepth(samples, storage.bits);
  if (storage.isPremultiplied && storage.hasAlpha) unpremultiply(samples);
  if (storage.model == PHOTOMETRIC_PALETTE) return applyPalette<Sample>(tiff, storage, samples);
  if (storage.isLab()) encodeLabAsIcc<Sample>(storage, samples);
  for (std::size_t at = 0; storage.model == PHOTOMETRIC_MINISWHITE && at < samples.bytes.size();
       at += layout.pixelBytes()) {
    *reinterpret_cast<Sample*>(&samples.bytes[at]) ^= static_cast<Sample>(-1);
  }
  return samples;
}

Samples readConverted(TiffFile& tiff, Size size) {
  const SampleLayout layout{size, 4};
  Samples samples{layout, ByteBuffer(layout.bytes())};
  auto* const pixels = reinterpret_cast<std::uint32_t*>(samples.bytes.data());
  // Asking for the file's own orientation leaves the pixels as they are stored.
  const int asStored = tiff.get<std::uint16_t>(TIFFTAG_ORIENTATION);
  checkDecoding(tiff, TIFFReadRGBAImageOriented(tiff, size.width, size.height, pixels, asStored, 1) != 0);
  return samples;
}

class TiffPages : public FrameSource {
 public:
  TiffPages(ByteView file, const Header& /*header*/)
      : file_(file), tiff_(file), pages_(tiff_), exif_(Exif(file).written()) {}

  Frame next() override {
    if (std::exchange(started_, true) && !pages_.findNext())
      throw damagedPicture("one of its pages cannot be read");
    const Storage storage(tiff_);
    Header header = readPage(tiff_, storage);
    header.metadata.exif = std::exchange(exif_, {});
    verifyChecksums(tiff_, file_);
    if (storage.isConverted()) return {readConverted(tiff_, header.size), 0, header};
    const auto read = storage.bits > 8 ? readStored<std::uint16_t> : readStored<std::uint8_t>;
    return {read(tiff_, storage, header.size), 0, header};
  }

 private:
  ByteView file_;
  TiffFile tiff_;
  PageFinder pages_;
  ByteBuffer exif_;
  bool started_ = false;
};

}  // namespace

const ReadSupport kModuleReadSupport{readTiff, openSource<TiffPages>};

}  // namespace kakudai
