#pragma once

#include <map>

#include "codecs/header.h"

namespace kakudai {

// What a result keeps of its source's EXIF and XMP data.
enum class Kept : std::uint8_t { Nothing, Description, DescriptionAndPlace };

// The tables of EXIF data, or of a TIFF file, which has the same form.
struct Exif {
  struct Entry {
    std::uint16_t type = 0;
    std::uint32_t count = 0;
    ByteBuffer values;
  };
  using Table = std::map<std::uint16_t, Entry>;

  // Editors often leave broken data in a picture that is whole, so what cannot be read is left out.
  explicit Exif(ByteView data);

  // Adds a table to a file of this byte order, and gives its offset.
  std::uint32_t appendTable(ByteBuffer& file, const Table& table) const;
  [[nodiscard]] ByteBuffer written() const;

  Endian endian = Endian::Big;
  Table main;
  Table shot;
  Table place;
};

// Keeps the data in the header, and takes its orientation, and its resolution if the header has none.
void readExif(ByteView data, Header& header);

// The data without whatever describes the source's pixels: orientation, size, thumbnail and makers' notes.
// `dpi` is added unless it is 0.
ByteBuffer keptExif(ByteView data, Kept kept, double dpi);

}  // namespace kakudai
