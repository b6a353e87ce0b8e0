#include <vector>

#include "codecs/exif.h"
#include "codecs/formats.h"
#include "codecs/writers/rgba_writer.h"

namespace kakudai {
namespace {

struct RiffChunk {
  std::string_view name;
  ByteView data;
};

void readChunks(ByteReader reader, std::vector<RiffChunk>& chunks) {
  while (reader.rest().size() >= 8) {
    const std::string_view name = reader.tag();
    const std::uint32_t length = reader.u32();
    chunks.push_back({name, reader.take(length)});
    if (length % 2 == 1 && !reader.done()) reader.skip(1);
  }
}

// A file's header, and the chunks that hold its first frame.
struct Container {
  Header header;
  std::vector<RiffChunk> pixelChunks;
  bool hasAlpha = false;
};

void readFirstFrame(ByteReader frame, Container& container, std::vector<RiffChunk>& chunks) {
  const auto field = [&] { return static_cast<int>(frame.number(3)); };
  const Rect rect{2 * field(), 2 * field(), field() + 1, field() + 1};
  const Size canvas = container.header.size;
  if (rect.right() > canvas.width || rect.bottom() > canvas.height)
    throw damagedPicture("a frame lies outside it");
  container.header.frame = rect;
  readChunks(frame.skip(4), chunks);
}

void readPixelChunk(const RiffChunk& chunk, Container& container) {
  constexpr int kSideMask = 0x3fff;
  ByteReader data(chunk.data, Endian::Little);
  Header& header = container.header;
  container.pixelChunks.push_back(chunk);
  if (chunk.name == "ALPH") {
    container.hasAlpha = true;
  } else if (chunk.name == "VP8L") {
    const std::uint32_t bits = data.skip(1).u32();
    if (!header.frame) header.setSize((bits & kSideMask) + 1, (bits >> 14 & kSideMask) + 1);
    container.hasAlpha = (bits >> 28 & 1) != 0;
  } else {
    const std::uint32_t bits = data.skip(6).u32();
    if (!header.frame) header.setSize(bits & kSideMask, bits >> 16 & kSideMask);
    header.lossy = true;
  }
}

Container readContainer(ByteView file) {
  ByteReader riff(file, Endian::Little);
  const std::uint32_t length = riff.skip(4).u32();
  std::vector<RiffChunk> chunks;
  readChunks(ByteReader(riff.take(length), Endian::Little).skip(4), chunks);

  Container container;
  Header& header = container.header;
  // The first frame's own chunks join the list on the way.
  for (std::size_t index = 0; index < chunks.size(); ++index) {
    const RiffChunk chunk = chunks[index];
    ByteReader data(chunk.data, Endian::Little);
    if (chunk.name == "VP8X" && index == 0) {
      const std::uint64_t width = data.skip(4).number(3) + 1;
      header.setSize(width, data.number(3) + 1);
    } else if (chunk.name == "ANMF") {
      header.animated = header.frame.has_value();
      if (!header.animated) readFirstFrame(data, container, chunks);
    } else if (chunk.name == "ICCP") {
      append(header.metadata.profile, chunk.data);
    } else if (chunk.name == "EXIF") {
      readExif(chunk.data, header);
    } else if (chunk.name == "ALPH" || chunk.name == "VP8L" || chunk.name == "VP8 ") {
      readPixelChunk(chunk, container);
    }
  }
  return container;
}

void appendChunk(ByteBuffer& file, const RiffChunk& chunk) {
  append(file, chunk.name);
  appendNumber(file, chunk.data.size(), 4, Endian::Little);
  append(file, chunk.data);
  if (chunk.data.size() % 2 == 1) file.push_back(0);
}

ByteBuffer writeStill(const Container& container, ByteView profile) {
  constexpr int kHasProfile = 0x20;
  constexpr int kHasAlpha = 0x10;
  const Header& header = container.header;
  const Rect frame = header.frame.value_or(Rect{0, 0, header.size.width, header.size.height});
  ByteBuffer features;
  appendNumber(features, (profile.empty() ? 0 : kHasProfile) | (container.hasAlpha ? kHasAlpha : 0), 4,
               Endian::Little);
  appendNumber(features, frame.width - 1, 3, Endian::Little);
  appendNumber(features, frame.height - 1, 3, Endian::Little);

  ByteBuffer file;
  append(file, "RIFF....WEBP");
  appendChunk(file, {"VP8X", features});
  if (!profile.empty()) appendChunk(file, {"ICCP", profile});
  for (const RiffChunk& chunk : container.pixelChunks) appendChunk(file, chunk);
  setNumber(file, 4, file.size() - 8, 4, Endian::Little);
  return file;
}

Header readWebp(ByteView file) { return readContainer(file).header; }

ByteBuffer attachToWebp(ByteView file, const Metadata& metadata) {
  if (metadata.profile.empty()) return {file.begin(), file.end()};
  return writeStill(readContainer(file), metadata.profile);
}

bool isWebp(ByteView file) { return hasAt(file, 8, "WEBP"); }

// The codec reads no animations, so it gets a file with only the first frame.
std::unique_ptr<FrameSource> decodeWebp(ByteView file, const Header& /*header*/, Workers& /*workers*/) {
  return oneFrame(CodedFrame{writeStill(readContainer(file), {})});
}

}  // namespace

const Format kWebp{"webp", isWebp, readWebp, decodeWebp,
                   Writing{.holdsGrey = false, .open = openRgbaWriter, .attach = attachToWebp}};

}  // namespace kakudai
