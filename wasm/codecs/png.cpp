#include "codecs/png.h"

#include <zlib.h>

#include <array>
#include <cmath>
#include <new>

#include "codecs/exif.h"
#include "codecs/formats.h"
#include "codecs/inflater.h"
#include "codecs/png_text.h"
#include "codecs/stb.h"
#include "codecs/writers/png_writer.h"

namespace kakudai {
namespace {

constexpr std::array<std::string_view, 6> kColourChunks{"gAMA", "cHRM", "sRGB", "cICP", "mDCV", "cLLI"};

template <typename Visit>
void forEachChunk(ByteView file, Visit visit) {
  ByteReader reader(file);
  reader.skip(kPngSignature.size());
  for (PngChunk chunk; chunk.name != "IEND";) {
    chunk = PngChunk::read(reader);
    visit(chunk);
  }
}

std::uint32_t crcOf(std::string_view name, ByteView data) {
  const std::uint32_t ofName = crc32(0, reinterpret_cast<const Bytef*>(name.data()), name.size());
  return data.empty() ? ofName : crc32(ofName, data.data(), data.size());
}

// A profile that does not inflate is ignored, as viewers ignore it.
ByteBuffer readProfile(ByteView chunk) {
  const std::size_t nameEnd = asText(chunk).find('\0');
  if (nameEnd == std::string_view::npos || nameEnd + 2 > chunk.size()) return {};
  return inflateWhole(chunk.subspan(nameEnd + 2), kMaxProfileBytes);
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

// An animation blends entries that are partly clear into colours that no entry has.
ByteBuffer paletteOf(ByteView colours, ByteView alphas, bool isAnimated) {
  ByteBuffer palette;
  for (std::size_t index = 0; index < std::min<std::size_t>(colours.size() / 3, 256); ++index) {
    append(palette, colours.subspan(3 * index, 3));
    palette.push_back(index < alphas.size() ? alphas[index] : UINT8_MAX);
    if (isAnimated && palette.back() % UINT8_MAX != 0) return {};
  }
  return palette;
}

Header readPng(ByteView file) {
  constexpr int kIndexed = 3;
  bool isIndexed = false;
  ByteView colours;
  ByteView alphas;
  Header header;
  ByteView exif;
  ByteView profile;
  forEachChunk(file, [&](const PngChunk& chunk) {
    ByteReader data(chunk.data);
    if (chunk.name == "IHDR") {
      const std::uint32_t width = data.u32();
      header.setSize(width, data.u32());
      header.depth = data.u8() == 16 ? 16 : 8;
      isIndexed = data.u8() == kIndexed;
    } else if (chunk.name == "PLTE") {
      colours = chunk.data;
    } else if (chunk.name == "tRNS") {
      alphas = chunk.data;
    } else if (chunk.name == "pHYs") {
      const std::uint32_t x = data.u32();
      const std::uint32_t y = data.u32();
      header.setResolution(x, y, data.u8() == 1 ? 1 : 0);
    } else if (chunk.name == "acTL") {
      header.hasOwnStill = true;
      header.frames = std::clamp<std::uint32_t>(data.u32(), 1, INT32_MAX);
      header.plays = std::min<std::uint32_t>(data.u32(), INT32_MAX);
    } else if (chunk.name == "iCCP") {
      profile = chunk.data;
    } else if (chunk.name == "eXIf") {
      exif = chunk.data;
    } else if (std::ranges::count(kColourChunks, chunk.name) > 0) {
      header.metadata.colourChunks.try_emplace(std::string(chunk.name), chunk.data.begin(), chunk.data.end());
    } else {
      readPngText(chunk, header.metadata);
    }
  });
  if (isIndexed) header.metadata.palette = paletteOf(colours, alphas, header.hasOwnStill);
  header.metadata.profile = readProfile(profile);
  // Viewers take no orientation from EXIF data in a text chunk, so that is only kept.
  if (!exif.empty()) readExif(exif, header);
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
  if (header.hasOwnStill) return openApng(file, header, workers);
  return oneFrame(decodePngImage(file, header.depth, workers));
}

std::unique_ptr<FrameSink> openPngWriter(const SinkSpec& spec, Workers& workers) {
  return std::make_unique<PngWriter>(spec, workers);
}

void checkPngStream(ByteView file) {
  // Apple's variant has neither zlib's header nor its checksum.
  Inflater inflater(hasAt(file, 12, "CgBI") ? -MAX_WBITS : MAX_WBITS);
  forEachChunk(file, [&](const PngChunk& chunk) {
    if (chunk.name == "IDAT") inflater.feed(chunk.data, [](ByteView) { return true; });
  });
  if (!inflater.ended()) throw damagedPicture("its pixel data is cut short or does not match its checksum");
}

// Only the low bits of the transparent grey count, and stb_image would use 8 of them at any depth. Gives a
// copy of the file without the others, or nothing where there are none.
ByteBuffer withMaskedTransparentGrey(ByteView file) {
  ByteBuffer masked;
  int mask = UINT8_MAX;
  forEachChunk(file, [&](const PngChunk& chunk) {
    const ByteView data = chunk.data;
    const bool isShallowGrey = chunk.name == "IHDR" && data.size() > 9 && data[8] < 8 && data[9] == 0;
    if (isShallowGrey) mask = (1 << data[8]) - 1;
    if (chunk.name != "tRNS" || data.size() != 2 || data[1] <= mask || !masked.empty()) return;
    append(masked, file);
    masked[&data[1] - file.data()] &= mask;
  });
  return masked;
}

ByteBuffer paletteChunks(ByteView palette) {
  ByteBuffer colours;
  ByteBuffer alphas;
  for (std::size_t at = 0; at < palette.size(); ++at) (at % 4 == 3 ? alphas : colours).push_back(palette[at]);
  while (!alphas.empty() && alphas.back() == UINT8_MAX) alphas.pop_back();
  ByteBuffer chunks = pngChunk("PLTE", colours);
  if (!alphas.empty()) append(chunks, pngChunk("tRNS", alphas));
  return chunks;
}

ByteBuffer startPng(const SinkSpec& spec) {
  const SampleLayout& layout = spec.layout;
  const Metadata& metadata = spec.metadata;
  ByteBuffer header;
  appendNumber(header, layout.size.width, 4);
  appendNumber(header, layout.size.height, 4);
  const bool isIndexed = !metadata.palette.empty() && !spec.hasSixteenGreys;
  const int colourType =
      (layout.channels >= 3 && !spec.hasSixteenGreys ? 2 : 0) | (layout.hasAlpha() ? 4 : 0);
  header.push_back(metadata.palette.empty() ? layout.depth : pngIndexBits(metadata.palette));
  header.push_back(isIndexed ? 3 : colourType);
  appendNumber(header, 0, 3);  // deflate, adaptive filters, not interlaced

  ByteBuffer file;
  append(file, kPngSignature);
  append(file, pngChunk("IHDR", header));
  if (!metadata.profile.empty()) append(file, profileChunk(metadata.profile));
  for (const auto& [name, data] : metadata.colourChunks) append(file, pngChunk(name, data));
  if (isIndexed) append(file, paletteChunks(metadata.palette));
  if (metadata.resolution) append(file, resolutionChunk(*metadata.resolution));
  if (!metadata.exif.empty()) append(file, pngChunk("eXIf", metadata.exif));
  append(file, pngTextChunks(metadata));
  return file;
}

// The delay in seconds, as a fraction of two 16-bit numbers. It is exact where possible, as for a thirtieth.
void appendDelay(ByteBuffer& data, double milliseconds) {
  const auto ticks = [&](int perSecond) { return milliseconds * perSecond / 1000; };
  const auto fits = [&](int perSecond) {
    return ticks(perSecond) < UINT16_MAX + 0.5 &&
           std::abs(ticks(perSecond) - std::round(ticks(perSecond))) < 1e-6;
  };
  int perSecond = fits(1000) ? 1000 : 1;
  while (!fits(perSecond) && perSecond < UINT16_MAX && ticks(perSecond + 1) <= UINT16_MAX) ++perSecond;
  appendNumber(data, std::llround(std::min<double>(ticks(perSecond), UINT16_MAX)), 2);
  appendNumber(data, perSecond, 2);
}

// Every frame but the first uses two sequence numbers: one for this chunk, and one for the chunk of its
// pixels.
ByteBuffer frameChunk(const FrameSpec& frame) {
  const Rect part = frame.part;
  ByteBuffer data;
  for (const int field : {std::max(2 * frame.index - 1, 0), part.width, part.height, part.x, part.y})
    appendNumber(data, field, 4);
  appendDelay(data, frame.milliseconds);
  appendNumber(data, 0, 2);  // it replaces what is under it, and stays
  return pngChunk("fcTL", data);
}

// An APNG states the number of its frames before the first.
Envelope apngEnvelope(const SinkSpec& last) {
  SinkSpec whole = last;
  whole.layout.size = last.frame.canvas;
  ByteBuffer header = startPng(whole);
  ByteBuffer counts;
  for (const int count : {last.frame.index + 1, last.frame.plays}) appendNumber(counts, count, 4);
  append(header, pngChunk("acTL", counts));
  return {header, pngChunk("IEND", {})};
}

constexpr ReadSupport kPngReadSupport{readPng, decodePng};

}  // namespace

Samples decodePngImage(ByteView file, int depth, Workers& workers) {
  const ByteBuffer masked = withMaskedTransparentGrey(file);
  Samples samples;
  workers.forEach(2, [&](int task) {
    if (task == 0) checkPngStream(file);
    if (task == 1) samples = decodeWithStb(masked.empty() ? file : ByteView(masked), depth);
  });
  return samples;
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

ByteBuffer startPngFrame(const SinkSpec& spec) {
  return spec.frame.isAnimated ? frameChunk(spec.frame) : startPng(spec);
}

const Format kPng{"png", isPng, &kPngReadSupport,
                  WriteSupport{.holds16Bits = true,
                               .holdsTexts = true,
                               .colour = {.codes = true, .gamma = true},
                               .open = openPngWriter,
                               .envelope = apngEnvelope}};

}  // namespace kakudai
