#pragma once

#include <initializer_list>
#include <string>
#include <vector>

#include "codecs/bmp.h"
#include "codecs/decoder.h"
#include "codecs/encoder.h"
#include "codecs/formats.h"
#include "codecs/jpeg.h"
#include "codecs/png.h"
#include "codecs/writers/png_writer.h"

// Small files with every structure that the header readers know. Their coded pixels are not real.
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

inline std::string sampleTiff() {
  const auto entry = [](int tag, int type, int count, int field) {
    return little(2, {tag, type}) + little(4, {count, field});
  };
  return "II*\0"s + little(4, {16, 300, 1}) + little(2, {8}) + entry(256, 3, 1, 6) + entry(257, 3, 1, 4) +
         entry(273, 4, 1, 8) + entry(274, 3, 1, 6) + entry(279, 4, 1, 4) + entry(282, 5, 1, 8) +
         entry(283, 5, 1, 8) + entry(34675, 7, 12, 0) + little(4, {16});
}

inline std::string samplePng() {
  const std::string profile = sampleProfile();
  ByteBuffer file =
      startPng({{6, 4}}, {{profile.begin(), profile.end()}, {{"gAMA", {0, 1, 0, 0}}}, Resolution{3, 4}});
  append(file, pngChunk("acTL", viewOf(numbers(4, {2, 0}))));
  append(file, pngChunk("eXIf", viewOf(sampleTiff())));
  append(file, pngChunk("IDAT", viewOf("\x78\x01\x03\0\0\0\0\x01"s)));
  append(file, pngChunk("IEND", {}));
  return std::string(asText(file));
}

inline std::string sampleJpeg() {
  const auto segment = [](int marker, const std::string& data) {
    return numbers(2, {marker, std::ssize(data) + 2}) + data;
  };
  return "\xff\xd8" + segment(0xffe0, "JFIF\0\1\1\1\0\x48\0\x48\0\0"s) +
         segment(0xffe1, "Exif\0\0"s + sampleTiff()) +
         segment(0xffe2, "ICC_PROFILE\0\1\1"s + sampleProfile()) +
         segment(0xffdb, "\0"s + std::string(64, 9)) + segment(0xffc2, "\x08\0\4\0\6\1\1\x11\0"s) +
         segment(0xffdd, "\0\1"s) + segment(0xffda, "\1\1\0\0\x3f\0"s) + "\x12\xff\0\xff\xd0\x34\xff\xd9"s;
}

inline std::string sampleWebp() {
  const auto chunk = [](const std::string& name, const std::string& data) {
    return name + little(4, {std::ssize(data)}) + data;
  };
  const std::string frame =
      chunk("ANMF", little(3, {1, 0, 3, 3, 50}) + "\0"s + chunk("ALPH", "ab") + chunk("VP8 ", "0123456789"));
  return chunk("RIFF", "WEBP" + chunk("VP8X", little(4, {0}) + little(3, {5, 3})) +
                           chunk("ICCP", sampleProfile()) + frame + frame + chunk("EXIF", sampleTiff()));
}

// 8×8, cropped to 6×4 at (2, 1), then turned.
inline std::string sampleAvif() {
  const auto box = [](const std::string& name, const std::string& data) {
    return numbers(4, {std::ssize(data) + 8}) + name + data;
  };
  const std::string properties =
      box("ispe", numbers(4, {0, 8, 8})) + box("av1C", "\x81\0\0\0"s) +
      box("colr", "nclx" + numbers(2, {9, 16, 9, 0})) + box("colr", "prof" + sampleProfile()) +
      box("clap", numbers(4, {6, 1, 4, 1, 1, 1, -1, 1})) + box("irot", "\3") + box("imir", "\1");
  const std::string links = box("ipma", numbers(4, {0, 1}) + "\0\1\7\1\2\3\4\5\6\7"s);
  return box("ftyp", "avif") + box("meta", numbers(4, {0}) + box("pitm", numbers(2, {0, 0, 1})) +
                                               box("iprp", box("ipco", properties) + links + links));
}

inline std::string sampleGif() {
  const std::string frame = "," + little(2, {0, 0, 4, 6}) + "\0\2\2ab\0"s;
  return "GIF89a" + little(2, {4, 6}) + "\x80\0\0rgbrgb!\xff\x0bICCRGBG1012\3icc\0"s + frame + frame + ";";
}

inline std::string sampleBmp() {
  return "BM" + little(4, {0, 0, 146, 124, 4, -6}) + little(2, {1, 1}) + little(4, {3, 0, 2835, 2835}) +
         std::string(24, 0) + "DEBM" + std::string(52, 0) + little(4, {4, 8, 0}) + std::string(32, 1);
}

// Each is 4×6 when upright.
inline std::vector<std::string> samplePictures() {
  return {samplePng(), sampleJpeg(), sampleWebp(), sampleAvif(), sampleTiff(), sampleGif(), sampleBmp()};
}

// The picture that a file comes to, if its codec gives these samples.
inline Picture adopt(ByteView file, Samples samples) {
  Workers workers;
  Decoder decoder({file.begin(), file.end()}, workers);
  decoder.supply(std::move(samples));
  return decoder.takePicture();
}

inline Size uprightSize(ByteView file) {
  const Header header = recogniseFormat(file).inspect(file);
  return header.orientation.upright(header.size);
}

// Runs all of our own code that reads a file. It may refuse the file with an Error, and do nothing else.
inline void readOrRefuse(ByteView file) {
  try {
    Workers workers;
    Decoder decoder({file.begin(), file.end()}, workers);
    const Header& header = decoder.header();
    const std::string_view format = decoder.format();
    if (format == "png") checkPngStream(file);
    if (format == "jpeg") guardedJpeg(file);
    if (format == "bmp") plainBmp(file);
    if (format == "webp" || format == "avif") decoder.next();
    const SampleLayout layout{header.frame ? Size{header.frame->width, header.frame->height} : header.size, 4,
                              8};
    if (std::max({layout.size.width, layout.size.height, header.size.width, header.size.height}) > 200)
      return;
    const Picture picture = adopt(file, {layout, ByteBuffer(layout.bytes(), 1)});
    for (const char* const written : {"png", "jpeg"})
      Encoder(picture, written, picture.size(), 1, workers).sink().take();
  } catch (const Error&) {
    return;
  }
}

}  // namespace kakudai::testing
