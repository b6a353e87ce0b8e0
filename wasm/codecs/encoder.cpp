#include "codecs/encoder.h"

#include <algorithm>
#include <array>
#include <cstdlib>

#include "codecs/formats.h"

namespace kakudai {
namespace {

// gAMA and cHRM hold their numbers times 100,000, and writers round them differently.
bool holdsNear(ByteView chunk, std::span<const int> expected) {
  if (chunk.size() != expected.size() * 4) return false;
  ByteReader reader(chunk);
  return std::ranges::all_of(expected,
                             [&](std::int64_t value) { return std::abs(reader.u32() - value) < 500; });
}

// Whether the chunks say something other than sRGB, which is what viewers assume without them.
bool chunksDepartFromSrgb(const Metadata& metadata) {
  const auto& colourChunks = metadata.colourChunks;
  constexpr std::array kGamma{45455};
  constexpr std::array kPrimaries{31270, 32900, 64000, 33000, 30000, 60000, 15000, 6000};
  if (colourChunks.contains("cICP")) return !asText(colourChunks.at("cICP")).starts_with("\x01\x0d");
  if (colourChunks.contains("sRGB")) return false;
  return (colourChunks.contains("gAMA") && !holdsNear(colourChunks.at("gAMA"), kGamma)) ||
         (colourChunks.contains("cHRM") && !holdsNear(colourChunks.at("cHRM"), kPrimaries));
}

SinkSpec specOf(const Picture& source, const Writing& writing, Size size, double scale) {
  Metadata metadata = source.metadata();
  const ProfileSpace space = metadata.profileSpace();
  const bool oneChannel = source.isGrey() && writing.holdsGrey && space != ProfileSpace::Rgb;
  if (space != (oneChannel ? ProfileSpace::Grey : ProfileSpace::Rgb)) metadata.profile.clear();
  // The result prints at the same size.
  if (auto& resolution = metadata.resolution; resolution && resolution->absolute) {
    resolution->x *= scale;
    resolution->y *= scale;
  }
  const int channels = (oneChannel ? 1 : 3) + (source.hasAlpha() && writing.holdsAlpha ? 1 : 0);
  return {
      {size, channels, source.depth()}, source.isGrey(), source.hasAlpha() && !writing.holdsAlpha, metadata};
}

bool holdsColourSpace(const Metadata& source, const Metadata& result, const Writing& writing) {
  if (source.profileSpace() != ProfileSpace::None) return !result.profile.empty();
  return (writing.holdsColourChunks != nullptr && writing.holdsColourChunks(source)) ||
         !chunksDepartFromSrgb(source);
}

}  // namespace

Encoder::Encoder(const Picture& source, std::string_view format, Size size, double scale, Workers& workers)
    : writing_(writingOf(format)),
      spec_(specOf(source, writing_, size, scale)),
      keepsColourSpace_(holdsColourSpace(source.metadata(), spec_.metadata, writing_)),
      sink_(writing_.open(spec_, workers)) {}

}  // namespace kakudai
