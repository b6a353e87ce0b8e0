#include "codecs/encoder.h"

#include <algorithm>
#include <cmath>

#include "codecs/formats.h"
#include "codecs/gain_map.h"
#include "codecs/indexer.h"

namespace kakudai {
namespace {

Resolution resultResolution(Resolution source, double scale) {
  // The result prints at the same size.
  if (source.absolute) return {source.x * scale, source.y * scale};
  // PNG and JPEG state a pixel's shape in whole numbers, JPEG in 16 bits.
  const double larger = std::max(source.x, source.y);
  const bool fits =
      larger <= UINT16_MAX && source.x == std::round(source.x) && source.y == std::round(source.y);
  const double factor = fits ? 1 : UINT16_MAX / larger;
  return {source.x * factor, source.y * factor, false};
}

ByteBuffer sourcePalette(const Picture& source, bool isAnimated) {
  constexpr std::size_t kMostBytes = 4 * std::size_t{256};
  ByteBuffer palette = source.metadata().palette;
  if (palette.empty()) return {};
  // Any frame may leave the canvas clear.
  if (isAnimated && source.hasAlpha()) {
    Indexer clear(palette);
    clear.indexOf({});
    if (!clear.isExact()) palette.resize(palette.size() + 4);
  }
  Indexer indexer(palette);
  std::vector<Pixel> row(source.size().width);
  for (int y = 0; y < source.size().height && indexer.isExact(); ++y) {
    source.readRow(y, 0, source.size().width, row.data());
    for (const Pixel pixel : row) indexer.indexOf(pixel);
  }
  return indexer.isExact() && palette.size() <= kMostBytes ? palette : ByteBuffer();
}

ByteBuffer sixteenGreys() {
  ByteBuffer palette(4 * std::size_t{16}, UINT8_MAX);
  for (std::size_t index = 0; index < 16; ++index) std::fill_n(&palette[4 * index], 3, 17 * index);
  return palette;
}

SinkSpec specOf(const Picture& source, const WriteSupport& writing, const EncoderSpec& wanted) {
  Metadata metadata = source.metadata();
  const bool hasSixteenGreys = wanted.indexing == Indexing::SixteenGreys && !source.hasAlpha();
  metadata.palette = hasSixteenGreys ? sixteenGreys() : ByteBuffer();
  if (wanted.indexing == Indexing::Source) metadata.palette = sourcePalette(source, wanted.isAnimated);
  const ProfileSpace space = metadata.profileSpace();
  // Readers of gain maps fail on a photo with one channel.
  const bool needsRgb = space == ProfileSpace::Rgb || (metadata.gainMap && writing.holdsGainMap);
  const bool oneChannel = source.isGrey() && writing.holdsGrey && !needsRgb;
  if (space != (oneChannel ? ProfileSpace::Grey : ProfileSpace::Rgb)) metadata.profile.clear();
  const double scale = 1.0 * wanted.framing.output.width / source.size().width;
  if (metadata.resolution) metadata.resolution = resultResolution(*metadata.resolution, scale);
  if (wanted.dpi > 0) metadata.resolution = {wanted.dpi * kInchesPerMetre, wanted.dpi * kInchesPerMetre};
  const int channels =
      (oneChannel ? 1 : 3) + ((source.hasAlpha() && writing.holdsAlpha) || writing.needsAlpha ? 1 : 0);
  return {.layout = {wanted.framing.file, channels, writing.holds16Bits ? source.depth() : 8},
          .grey = source.isGrey(),
          .flattens = source.hasAlpha() && !writing.holdsAlpha,
          .alphaIsData = wanted.alphaIsData,
          .hasSixteenGreys = hasSixteenGreys,
          .quality = wanted.quality > 0 ? wanted.quality : writing.defaultQuality,
          .metadata = metadata,
          .frame = {.canvas = wanted.framing.file, .isAnimated = wanted.isAnimated, .plays = wanted.plays},
          .yuv = wanted.yuv.value_or(YuvTarget{})};
}

}  // namespace

Encoder::Encoder(const Picture& source, const EncoderSpec& spec, Workers& workers)
    : writing_(writingOf(spec.format)),
      workers_(workers),
      place_(spec.framing.place),
      padding_{.alpha = source.hasAlpha() ? std::uint16_t{0} : kFull},
      spec_(specOf(source, writing_, spec)),
      dropsMetadata_(!keepAllowedMetadata(spec_.metadata, spec.kept, spec.dpi, writing_)) {
  carryGainMap(spec.framing);
}

void Encoder::carryGainMap(const Framing& framing) {
  std::optional<GainMap>& map = spec_.metadata.gainMap;
  if (!map) return;
  map = writing_.holdsGainMap ? reframeGainMap(*map, framing, workers_) : std::nullopt;
  dropsGainMap_ = !map;
  if (map) declareGainMap(*map, spec_.metadata);
}

const SinkSpec& Encoder::startFrame(Rect part, double milliseconds) {
  FrameSpec& frame = spec_.frame;
  frame.index += sink_ ? 1 : 0;
  frame.part = sink_ ? part.moved(place_.x, place_.y) : wholeOf(frame.canvas);
  frame.milliseconds = milliseconds;
  spec_.layout.size = frame.part.size();
  padder_.reset();
  sink_ = writing_.open(spec_, workers_);
  if (frame.part.size() != part.size()) padder_.emplace(frame.canvas, place_, padding_, *sink_);
  return spec_;
}

Envelope Encoder::envelope() const {
  return spec_.frame.isAnimated && writing_.envelope != nullptr ? writing_.envelope(spec_) : Envelope{};
}

}  // namespace kakudai
