#include <array>
#include <map>

#include "codecs/exif.h"
#include "codecs/formats.h"

namespace kakudai {
namespace {

enum Tag : std::uint16_t {
  kWidth = 256,
  kHeight = 257,
  kPhotometric = 262,
  kCompression = 259,
  kStripOffsets = 273,
  kOrientation = 274,
  kStripLengths = 279,
  kResolutionX = 282,
  kResolutionY = 283,
  kResolutionUnit = 296,
  kTileOffsets = 324,
  kTileLengths = 325,
  kSubDirectories = 330,
  kProfile = 34675,
  kSubfileType = 254,
};

// A table of tagged values. EXIF data has the same form.
class Directory {
 public:
  // The file's first.
  explicit Directory(ByteView file)
      : file_(file), endian_(asText(file).starts_with("II") ? Endian::Little : Endian::Big) {
    read(at(4).u32());
  }

  [[nodiscard]] std::optional<Directory> next() const {
    if (next_ == 0) return std::nullopt;
    Directory directory = *this;
    directory.read(next_);
    return directory;
  }

  [[nodiscard]] std::uint32_t count(Tag tag) const {
    return entries_.contains(tag) ? entries_.at(tag).count : 0;
  }

  [[nodiscard]] ByteView bytes(Tag tag) const {
    if (count(tag) == 0) return {};
    const Entry& entry = entries_.at(tag);
    const std::uint64_t length = std::uint64_t{entry.count} * entry.valueBytes;
    return length <= 4 ? entry.field.first(length) : at(ByteReader(entry.field, endian_).u32()).take(length);
  }

  // 0 where there is none.
  [[nodiscard]] std::uint32_t integer(Tag tag, std::uint32_t index = 0) const {
    if (index >= count(tag)) return 0;
    const std::size_t valueBytes = entries_.at(tag).valueBytes;
    return ByteReader(bytes(tag), endian_).skip(index * valueBytes).number(valueBytes);
  }

  [[nodiscard]] double fraction(Tag tag) const {
    if (bytes(tag).size() != 8) return 0;
    ByteReader reader(bytes(tag), endian_);
    const double numerator = reader.u32();
    const double denominator = reader.u32();
    return denominator == 0 ? 0 : numerator / denominator;
  }

  [[nodiscard]] ByteReader at(std::uint64_t offset) const { return ByteReader(file_, endian_).skip(offset); }

 private:
  struct Entry {
    std::uint8_t valueBytes = 0;
    std::uint32_t count = 0;
    // The values if they fit, else their offset.
    ByteView field;
  };

  void read(std::uint32_t offset) {
    constexpr std::array<std::uint8_t, 14> kBytesOfType{0, 1, 1, 2, 4, 8, 1, 1, 2, 4, 8, 4, 8, 4};
    ByteReader reader = at(offset);
    entries_.clear();
    for (int left = reader.u16(); left > 0; --left) {
      const std::uint16_t tag = reader.u16();
      const std::uint16_t type = reader.u16();
      entries_[tag] = {kBytesOfType[type < kBytesOfType.size() ? type : 0], reader.u32(), reader.take(4)};
    }
    next_ = reader.rest().size() >= 4 ? reader.u32() : 0;
  }

  ByteView file_;
  Endian endian_;
  std::map<std::uint16_t, Entry> entries_;
  std::uint32_t next_ = 0;
};

void readPresentation(const Directory& directory, Header& header) {
  header.orientation = Orientation::fromExif(static_cast<int>(directory.integer(kOrientation)));
  if (header.metadata.resolution) return;
  const std::uint32_t unit = directory.integer(kResolutionUnit);
  const double unitsPerMetre = unit == 3 ? 100 : kInchesPerMetre;
  header.setResolution(directory.fraction(kResolutionX), directory.fraction(kResolutionY),
                       unit == 1 ? 0 : unitsPerMetre);
}

void checkExtents(const Directory& directory, Tag offsets, Tag lengths) {
  if (directory.count(offsets) > directory.bytes(offsets).size())
    throw damagedPicture("its table of strips is corrupt");
  for (std::uint32_t index = 0; index < directory.count(offsets); ++index) {
    directory.at(directory.integer(offsets, index)).skip(directory.integer(lengths, index));
  }
}

bool isThumbnail(const Directory& directory) { return (directory.integer(kSubfileType) & 1) != 0; }

Header readTiff(ByteView file) {
  constexpr int kSeparatedInks = 5;
  constexpr int kJpegCompression = 7;
  if (hasAt(file, 8, "CR\x02")) throw unsupportedPicture("Camera raw");
  const Directory directory(file);
  if (isThumbnail(directory) && directory.count(kSubDirectories) > 0) throw unsupportedPicture("Camera raw");
  Header header;
  header.setSize(directory.integer(kWidth), directory.integer(kHeight));
  checkExtents(directory, kStripOffsets, kStripLengths);
  checkExtents(directory, kTileOffsets, kTileLengths);
  header.cmyk = directory.integer(kPhotometric) == kSeparatedInks;
  header.lossy = directory.integer(kCompression) == kJpegCompression;
  const auto next = directory.next();
  header.animated = next && !isThumbnail(*next);
  append(header.metadata.profile, directory.bytes(kProfile));
  readPresentation(directory, header);
  return header;
}

bool isTiff(ByteView file) { return hasAt(file, 0, {"II*\0", 4}) || hasAt(file, 0, {"MM\0*", 4}); }

std::unique_ptr<FrameSource> decodeTiff(ByteView file, const Header& /*header*/, Workers& /*workers*/) {
  return oneFrame(CodedFrame{{file.begin(), file.end()}});
}

}  // namespace

void readExif(ByteView exif, Header& header) {
  // JPEG's prefix is found in other containers too.
  ByteReader reader(exif);
  reader.accept({"Exif\0\0", 6});
  if (reader.done()) return;
  try {
    readPresentation(Directory(reader.rest()), header);
  } catch (const Error&) {
    // Editors often leave broken EXIF data in a picture that is whole.
    return;
  }
}

const Format kTiff{"tiff", isTiff, readTiff, decodeTiff};

}  // namespace kakudai
