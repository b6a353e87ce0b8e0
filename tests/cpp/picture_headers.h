#pragma once

#include <initializer_list>
#include <string>
#include <vector>

#include "codecs/decoder.h"
#include "codecs/encoder.h"
#include "codecs/formats.h"
#include "codecs/png.h"

// Small files with every structure that our own parsers know.
namespace kakudai::testing {

using namespace std::string_literals;

inline ByteView viewOf(const std::string& text) {
  return {reinterpret_cast<const std::uint8_t*>(text.data()), text.size()};
}

inline std::string numbers(int length, std::initializer_list<std::int64_t> values,
                           Endian endian = Endian::Big) {
  ByteBuffer bytes;
  for (const std::int64_t value : values) appendNumber(bytes, value, length, endian);
  return std::string(asText(bytes));
}

inline std::string little(int length, std::initializer_list<std::int64_t> values) {
  return numbers(length, values, Endian::Little);
}

inline std::string sampleProfile() {
  return (std::string(16, 0) + "RGB " + std::string(16, 0) + "acsp").append(88, 0);
}

inline std::string sampleExif() {
  const auto entry = [](int tag, int type, int count, int field) {
    return little(2, {tag, type}) + little(4, {count, field});
  };
  return "II*\0"s + little(4, {16, 300, 1}) + little(2, {8}) + entry(256, 3, 1, 6) + entry(257, 3, 1, 4) +
         entry(273, 4, 1, 8) + entry(274, 3, 1, 6) + entry(279, 4, 1, 4) + entry(282, 5, 1, 8) +
         entry(283, 5, 1, 8) + entry(34665, 4, 1, 16) + little(4, {16});
}

// 6×4, which its EXIF data turns.
inline std::string encodedSample(const char* format, int frames) {
  const auto bytes = [](const std::string& text) { return ByteBuffer(text.begin(), text.end()); };
  const std::string xmp = "<dc:rights>Mine</dc:rights> tiff:Make='Ours'";
  const SampleLayout layout{{6, 4}, 4};
  const Metadata metadata{ColourModel::Rgb, bytes(sampleProfile()), {{"gAMA", {0, 1, 0, 0}}},
                          Resolution{3, 4}, bytes(sampleExif()),    bytes(xmp)};
  Workers workers;
  SinkSpec spec{.layout = {layout.size, 3},
                .quality = 90,
                .metadata = metadata,
                .frame = {layout.size, wholeOf(layout.size), 0, frames > 1, 40}};
  const std::vector<Pixel> row(6, Pixel{999, 9999, 0, kFull});
  std::string file;
  for (; spec.frame.index < frames; ++spec.frame.index) {
    const auto sink = writingOf(format).open(spec, workers);
    sink->write({row.data(), 0, 6, 4});
    file += asText(sink->take());
  }
  if (frames == 1) return file;
  --spec.frame.index;
  const Envelope envelope = writingOf(format).envelope(spec);
  return std::string(asText(envelope.header)) + file + std::string(asText(envelope.trailer));
}

inline std::string sampleBmp(int bits, int compression, const std::string& pixels) {
  return "BM" + little(4, {0, 0, 146, 124, 4, -6}) + little(2, {1, bits}) +
         little(4, {compression, 0, 2835, 2835}) + std::string(24, 0) + "DEBM" + std::string(52, 0) +
         little(4, {4, 8, 0}) + std::string(8, 1) + pixels;
}

inline std::string sampleTga() {
  return "\1\1\x09"s + little(2, {0, 2}) + "\x18" + little(2, {0, 0, 4, 6}) + "\x08\x30" + "nrgbRGB" +
         "\x95\1\1\0\1"s;
}

// Each is 4×6 when upright.
inline std::vector<std::string> samplePictures() {
  const std::string runs = "\2\1\0\0\0\3\1\0\1\0\0\2\0\1\0\1"s;
  return {encodedSample("png", 1),
          encodedSample("png", 3),
          encodedSample("jpeg", 1),
          sampleBmp(1, 0, std::string(24, 1)),
          sampleBmp(8, 1, runs),
          sampleBmp(4, 2, "\4\1\0\0\0\4\1\x10\0\1"s),
          sampleTga()};
}

inline Size uprightSize(ByteView file) {
  Workers workers;
  return Decoder(*recogniseFormat(file).reading, {file.begin(), file.end()}, workers)
      .next()
      .samples.layout.size;
}

// A checksum would keep nearly every change from the parsers behind it.
inline ByteBuffer withRightChecksums(ByteView file) {
  if (!hasAt(file, 0, kPngSignature)) return {file.begin(), file.end()};
  ByteBuffer mended(kPngSignature.begin(), kPngSignature.end());
  for (ByteReader reader(file.subspan(kPngSignature.size())); !reader.done();) {
    const PngChunk chunk = PngChunk::read(reader);
    append(mended, pngChunk(chunk.name, chunk.data));
  }
  return mended;
}

// Runs all of the core's code that reads a file. It may refuse the file with an Error, and do nothing else.
inline void readOrRefuse(ByteView file) {
  try {
    const ReadSupport* const reading = recogniseFormat(file).reading;
    if (reading == nullptr) return;
    Workers workers;
    Decoder decoder(*reading, withRightChecksums(file), workers);
    const Header& header = decoder.header();
    if (std::max(header.size.width, header.size.height) > 200) return;
    for (int frame = 0; frame < std::min(header.frames, 4); ++frame) {
      Raster raster = decoder.next();
      if (raster.metadata.model != ColourModel::Rgb) continue;
      const Picture picture(std::move(raster));
      for (const char* const format : {"png", "jpeg"}) {
        const Rect whole = wholeOf(picture.size());
        Encoder(picture, {format, Framing::whole(picture.size()), 0, 0, Kept::DescriptionAndPlace}, workers)
            .startFrame(whole, 0);
      }
    }
    decoder.still();
  } catch (const Error&) {
    return;
  }
}

}  // namespace kakudai::testing
