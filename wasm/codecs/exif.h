#pragma once

#include <map>

#include "codecs/header.h"

namespace kakudai {

// The tables of EXIF data, or of a TIFF file, which has the same form.
struct Exif {
  enum Type : std::uint8_t { kText = 2, kShort = 3, kLong = 4, kFraction = 5, kBytes = 7, kUtf8 = 129 };

  struct Entry {
    static Entry ofBytes(const ByteBuffer& bytes) {
      return {kBytes, static_cast<std::uint32_t>(bytes.size()), bytes};
    }

    std::uint16_t type = 0;
    std::uint32_t count = 0;
    ByteBuffer values;
  };
  using Table = std::map<std::uint16_t, Entry>;

  // Editors often leave broken data in a picture that is whole, so what cannot be read is left out.
  explicit Exif(ByteView data);

  // The values of an entry of the main table, or nothing.
  [[nodiscard]] ByteView bytesOf(std::uint16_t tag) const;
  void setResolution(double dpi);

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

// Cameras that are set to Adobe RGB embed no profile, and say so only in their EXIF data (DCF 2.0).
void readCameraColourSpace(ByteView data, Metadata& metadata);

// An iPhone's maker's note, cut down to the entries that say how bright its gain map may get. Empty if it has
// none.
ByteBuffer appleHeadroomNote(ByteView data);

ByteBuffer withMakerNote(ByteView data, const ByteBuffer& note);

}  // namespace kakudai
