#include "codecs/exif.h"

#include <array>
#include <cmath>

namespace kakudai {
namespace {

enum ExifTag : std::uint16_t {
  kOrientation = 274,
  kResolutionX = 282,
  kResolutionY = 283,
  kResolutionUnit = 296,
  kShotTable = 34665,
  kPlaceTable = 34853,
  kMakerNote = 37500,
  kColourSpace = 40961,
  kInteroperabilityTable = 40965,
};

// Far more than any description, but a TIFF file's table also points to larger things, such as layers.
constexpr std::size_t kMostEntryBytes = 1 << 20;
constexpr std::size_t kMostTableBytes = 4 << 20;

Exif::Table readTable(ByteView data, std::uint64_t offset, Endian endian) {
  constexpr std::array<std::uint8_t, 14> kBytesOfType{0, 1, 1, 2, 4, 8, 1, 1, 2, 4, 8, 4, 8, 4};
  constexpr std::size_t kEntryBytes = 12;
  Exif::Table table;
  if (offset == 0 || offset + 2 > data.size()) return table;
  ByteReader reader(data.subspan(offset), endian);
  std::uint64_t total = 0;
  for (int left = reader.u16(); left > 0 && reader.rest().size() >= kEntryBytes; --left) {
    const std::uint16_t tag = reader.u16();
    Exif::Entry entry{reader.u16(), reader.u32()};
    // Readers that are older than the type for UTF-8 skip it, but take the same bytes as plain text.
    if (entry.type == Exif::kUtf8) entry.type = Exif::kText;
    ByteView values = reader.take(4);
    const std::uint64_t length =
        std::uint64_t{entry.count} * kBytesOfType[entry.type < kBytesOfType.size() ? entry.type : 0];
    if (length > 4)
      values = data.subspan(std::min<std::size_t>(ByteReader(values, endian).u32(), data.size()));
    const bool isLarge = length > kMostEntryBytes || total + length > kMostTableBytes;
    if (length == 0 || length > values.size() || isLarge) continue;
    total += kEntryBytes + length;
    append(entry.values, values.first(length));
    table.emplace(tag, std::move(entry));
  }
  return table;
}

// 0 where there is none.
double numberOf(const Exif& exif, ExifTag tag) {
  const auto found = exif.main.find(tag);
  if (found == exif.main.end()) return 0;
  const Exif::Entry& entry = found->second;
  ByteReader reader(entry.values, exif.endian);
  if (entry.type != Exif::kFraction)
    return reader.number(std::min<std::size_t>(entry.values.size() / entry.count, 4));
  const double numerator = reader.u32();
  const double denominator = reader.u32();
  return denominator == 0 ? 0 : numerator / denominator;
}

Exif::Entry entryOf(Exif::Type type, std::initializer_list<std::uint32_t> numbers, Endian endian) {
  Exif::Entry entry{type, 1};
  for (const std::uint32_t number : numbers)
    appendNumber(entry.values, number, type == Exif::kShort ? 2 : 4, endian);
  return entry;
}

std::uint32_t offsetOf(const Exif& exif, ExifTag tag) {
  return std::min<double>(numberOf(exif, tag), UINT32_MAX);
}

}  // namespace

Exif::Exif(ByteView data) {
  // JPEG's prefix is found in other containers too.
  if (hasAt(data, 0, {"Exif\0\0", 6})) data = data.subspan(6);
  if (hasAt(data, 0, "II")) endian = Endian::Little;
  if (data.size() < 8 || ByteReader(data, endian).skip(2).u16() != '*') return;
  main = readTable(data, ByteReader(data, endian).skip(4).u32(), endian);
  shot = readTable(data, offsetOf(*this, kShotTable), endian);
  place = readTable(data, offsetOf(*this, kPlaceTable), endian);
  main.erase(kShotTable);
  main.erase(kPlaceTable);
}

ByteView Exif::bytesOf(std::uint16_t tag) const {
  return main.contains(tag) ? ByteView(main.at(tag).values) : ByteView();
}

void Exif::setResolution(double dpi) {
  constexpr int kInches = 2;
  const std::uint32_t hundredths = std::lround(100 * dpi);
  main[kResolutionX] = main[kResolutionY] = entryOf(kFraction, {hundredths, 100}, endian);
  main[kResolutionUnit] = entryOf(kShort, {kInches}, endian);
}

std::uint32_t Exif::appendTable(ByteBuffer& file, const Table& table) const {
  const std::uint32_t offset = file.size();
  const std::size_t end = offset + 2 + 12 * table.size() + 4;
  ByteBuffer values;
  appendNumber(file, table.size(), 2, endian);
  for (const auto& [tag, entry] : table) {
    appendNumber(file, tag, 2, endian);
    appendNumber(file, entry.type, 2, endian);
    appendNumber(file, entry.count, 4, endian);
    if (entry.values.size() <= 4) {
      append(file, entry.values);
      file.resize(file.size() + 4 - entry.values.size());
    } else {
      appendNumber(file, end + values.size(), 4, endian);
      append(values, entry.values);
      values.resize(values.size() + values.size() % 2);
    }
  }
  file.resize(end);
  append(file, values);
  return offset;
}

ByteBuffer Exif::written() const {
  if (main.empty() && shot.empty() && place.empty()) return {};
  Table first = main;
  const auto write = [&] {
    ByteBuffer file;
    append(file, endian == Endian::Little ? "II" : "MM");
    appendNumber(file, '*', 2, endian);
    appendNumber(file, 8, 4, endian);
    appendTable(file, first);
    if (!shot.empty()) first[kShotTable] = entryOf(kLong, {appendTable(file, shot)}, endian);
    if (!place.empty()) first[kPlaceTable] = entryOf(kLong, {appendTable(file, place)}, endian);
    return file;
  };
  // The first table holds the offsets of those after it, and adding them changes its length. So it is laid
  // out twice: once to add the entries, and again with their true values.
  write();
  write();
  return write();
}

void readExif(ByteView data, Header& header) {
  const Exif exif(data);
  header.metadata.exif = exif.written();
  header.orientation = Orientation::fromExif(static_cast<int>(std::min(numberOf(exif, kOrientation), 9.0)));
  if (header.metadata.resolution) return;
  const double unit = numberOf(exif, kResolutionUnit);
  const double unitsPerMetre = unit == 3 ? 100 : kInchesPerMetre;
  header.setResolution(numberOf(exif, kResolutionX), numberOf(exif, kResolutionY),
                       unit == 1 ? 0 : unitsPerMetre);
}

void readCameraColourSpace(ByteView data, Metadata& metadata) {
  constexpr int kInteroperabilityIndex = 1;
  Exif exif(data);
  const ByteView pointer = exif.shot[kInteroperabilityTable].values;
  const bool isUncalibrated = exif.shot[kColourSpace].values == ByteBuffer{0xff, 0xff};
  if (!metadata.profile.empty() || !isUncalibrated || pointer.size() != 4) return;
  Exif::Table table = readTable(data, ByteReader(pointer, exif.endian).u32(), exif.endian);
  if (!hasAt(table[kInteroperabilityIndex].values, 0, "R03")) return;
  appendNumber(metadata.colourChunks["gAMA"], 45471, 4, Endian::Big);
  for (const int coordinate : {31270, 32900, 64000, 33000, 21000, 71000, 15000, 6000})
    appendNumber(metadata.colourChunks["cHRM"], coordinate, 4, Endian::Big);
}

ByteBuffer appleHeadroomNote(ByteView data) {
  // A big-endian table follows this, and its offsets count from the note's start.
  constexpr std::string_view kStart{"Apple iOS\0\0\1MM", 14};
  constexpr int kHeadroom = 33;
  constexpr int kGain = 48;
  Exif exif(data);
  const ByteView source = exif.shot[kMakerNote].values;
  if (!hasAt(source, 0, kStart)) return {};
  Exif::Table table = readTable(source, kStart.size(), Endian::Big);
  std::erase_if(table, [](const auto& entry) {
    return (entry.first != kHeadroom && entry.first != kGain) || entry.second.count != 1;
  });
  ByteBuffer note(kStart.begin(), kStart.end());
  Exif({}).appendTable(note, table);
  return note;
}

ByteBuffer withMakerNote(ByteView data, const ByteBuffer& note) {
  Exif exif(data);
  if (!note.empty()) exif.shot[kMakerNote] = Exif::Entry::ofBytes(note);
  return exif.written();
}

}  // namespace kakudai
