#include "codecs/png.h"

#include <zlib.h>

#include <array>
#include <cmath>
#include <new>

#include "codecs/exif.h"
#include "codecs/formats.h"
#include "codecs/stb.h"
#include "codecs/writers/png_writer.h"

namespace kakudai {
namespace {

constexpr std::string_view kPngSignature = "\x89PNG\r\n\x1a\n";
constexpr std::array<std::string_view, 6> kColourChunks{"gAMA", "cHRM", "sRGB", "cICP", "mDCV", "cLLI"};

struct PngChunk {
  std::string_view name;
  ByteView data;
  std::uint32_t crc = 0;
};

template <typename Visit>
void forEachChunk(ByteView file, Visit visit) {
  ByteReader reader(file);
  reader.skip(kPngSignature.size());
  for (PngChunk chunk; chunk.name != "IEND";) {
    const std::uint32_t length = reader.u32();
    chunk = {reader.tag(), reader.take(length), reader.u32()};
    visit(chunk);
  }
}

std::uint32_t crcOf(std::string_view name, ByteView data) {
  const std::uint32_t ofName = crc32(0, reinterpret_cast<const Bytef*>(name.data()), name.size());
  return data.empty() ? ofName : crc32(ofName, data.data(), data.size());
}

class Inflater {
 public:
  Inflater() {
    if (inflateInit(&stream_) != Z_OK) throw std::bad_alloc();
  }
  Inflater(const Inflater&) = delete;
  Inflater& operator=(const Inflater&) = delete;
  ~Inflater() { inflateEnd(&stream_); }

  // Hands what `input` inflates to over in pieces, for as long as take() returns true.
  template <typename Take>
  void feed(ByteView input, Take take) {
    stream_.next_in = const_cast<std::uint8_t*>(input.data());
    stream_.avail_in = input.size();
    while (status_ == Z_OK && stream_.avail_in > 0) {
      stream_.next_out = buffer_.data();
      stream_.avail_out = buffer_.size();
      status_ = inflate(&stream_, Z_NO_FLUSH);
      if (status_ == Z_MEM_ERROR) throw std::bad_alloc();
      if (!take(ByteView(buffer_.data(), stream_.next_out))) status_ = Z_BUF_ERROR;
    }
  }

  [[nodiscard]] bool ended() const { return status_ == Z_STREAM_END; }

 private:
  z_stream stream_{};
  int status_ = Z_OK;
  ByteBuffer buffer_ = ByteBuffer(256 << 10);
};

// A profile that does not inflate is ignored, as viewers ignore it.
ByteBuffer readProfile(ByteView chunk) {
  const std::size_t nameEnd = asText(chunk).find('\0');
  if (nameEnd == std::string_view::npos || nameEnd + 2 > chunk.size()) return {};
  ByteBuffer profile;
  Inflater inflater;
  inflater.feed(chunk.subspan(nameEnd + 2), [&](ByteView piece) {
    append(profile, piece);
    return profile.size() <= kMaxProfileBytes;
  });
  return inflater.ended() ? profile : ByteBuffer{};
}

ByteBuffer profileChunk(ByteView profile) {
  uLongf length = compressBound(profile.size());
  ByteBuffer compressed(length);
  if (compress(compressed.data(), &length, profile.data(), profile.size()) != Z_OK) throw std::bad_alloc();
  ByteBuffer data{'I', 'C', 'C', 0, 0};
  append(data, ByteView(compressed).first(length));
  return pngChunk("iCCP", data);
}

ByteBuffer resolutionChunk(const Resolution& resolution) {
  ByteBuffer data;
  for (const double density : {resolution.x, resolution.y}) {
    appendNumber(data, std::llround(std::clamp<double>(density, 1, INT32_MAX)), 4);
  }
  data.push_back(resolution.absolute ? 1 : 0);
  return pngChunk("pHYs", data);
}

Header readPng(ByteView file) {
  if (hasAt(file, 12, "CgBI")) throw unsupportedPicture("Apple's CgBI variant of PNG");
  Header header;
  ByteView exif;
  ByteView profile;
  forEachChunk(file, [&](const PngChunk& chunk) {
    ByteReader data(chunk.data);
    if (chunk.name == "IHDR") {
      const std::uint32_t width = data.u32();
      header.setSize(width, data.u32());
      header.depth = data.u8() == 16 ? 16 : 8;
    } else if (chunk.name == "pHYs") {
      const std::uint32_t x = data.u32();
      const std::uint32_t y = data.u32();
      header.setResolution(x, y, data.u8() == 1 ? 1 : 0);
    } else if (chunk.name == "acTL") {
      header.animated = data.u32() > 1;
    } else if (chunk.name == "iCCP") {
      profile = chunk.data;
    } else if (chunk.name == "eXIf") {
      exif = chunk.data;
    } else if (std::ranges::count(kColourChunks, chunk.name) > 0) {
      header.metadata.colourChunks.try_emplace(std::string(chunk.name), chunk.data.begin(), chunk.data.end());
    }
  });
  header.metadata.profile = readProfile(profile);
  readExif(exif, header);
  return header;
}

// Throws unless every chunk matches its CRC.
void checkPngChunks(ByteView file) {
  forEachChunk(file, [](const PngChunk& chunk) {
    if (crcOf(chunk.name, chunk.data) != chunk.crc)
      throw damagedPicture("a PNG chunk does not match its checksum");
  });
}

bool isPng(ByteView file) { return hasAt(file, 0, kPngSignature); }

std::unique_ptr<FrameSource> decodePng(ByteView file, const Header& header, Workers& workers) {
  checkPngChunks(file);
  Samples samples;
  workers.forEach(2, [&](int task) {
    if (task == 0) checkPngStream(file);
    if (task == 1) samples = decodeWithStb(file, header.depth);
  });
  return oneFrame(std::move(samples));
}

std::unique_ptr<FrameSink> openPngWriter(const SinkSpec& spec, Workers& workers) {
  return std::make_unique<PngWriter>(spec, workers);
}

}  // namespace

void checkPngStream(ByteView file) {
  Inflater inflater;
  forEachChunk(file, [&](const PngChunk& chunk) {
    if (chunk.name == "IDAT") inflater.feed(chunk.data, [](ByteView) { return true; });
  });
  if (!inflater.ended()) throw damagedPicture("its pixel data is cut short or does not match its checksum");
}

ByteBuffer pngChunk(std::string_view name, ByteView data) {
  ByteBuffer chunk;
  chunk.reserve(data.size() + 12);
  appendNumber(chunk, data.size(), 4);
  append(chunk, name);
  append(chunk, data);
  appendNumber(chunk, crcOf(name, data), 4);
  return chunk;
}

ByteBuffer startPng(const SampleLayout& layout, const Metadata& metadata) {
  ByteBuffer header;
  appendNumber(header, layout.size.width, 4);
  appendNumber(header, layout.size.height, 4);
  header.push_back(layout.depth);
  header.push_back((layout.channels >= 3 ? 2 : 0) | (layout.hasAlpha() ? 4 : 0));
  appendNumber(header, 0, 3);  // deflate, adaptive filters, not interlaced

  ByteBuffer file;
  append(file, kPngSignature);
  append(file, pngChunk("IHDR", header));
  if (!metadata.profile.empty()) append(file, profileChunk(metadata.profile));
  for (const auto& [name, data] : metadata.colourChunks) append(file, pngChunk(name, data));
  if (metadata.resolution) append(file, resolutionChunk(*metadata.resolution));
  return file;
}

const Format kPng{
    "png", isPng, readPng, decodePng,
    Writing{.holdsColourChunks = [](const Metadata& /*metadata*/) { return true; }, .open = openPngWriter}};

}  // namespace kakudai
