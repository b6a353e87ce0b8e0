#pragma once

#include <memory>
#include <optional>
#include <string>

#include "codecs/format.h"
#include "codecs/kept_metadata.h"
#include "image/framing.h"
#include "image/padder.h"
#include "image/picture.h"

namespace kakudai {

// Which palette an indexed result gets. The source's is kept only where it has all of the source's colours.
enum class Indexing : std::uint8_t { None, Source, SixteenGreys };

struct EncoderSpec {
  std::string format;
  // Padding is transparent if the picture has alpha, and else black.
  Framing framing;
  // For `quality` and `dpi`, 0 means the default.
  int quality = 0;
  double dpi = 0;
  Kept kept = Kept::Nothing;
  Indexing indexing = Indexing::None;
  bool alphaIsData = false;
  bool isAnimated = false;
  int plays = 0;
  std::optional<YuvTarget> yuv;
};

// Writes a picture or an animation in any format, with what it inherits from its source.
class Encoder {
 public:
  Encoder(const Picture& source, const EncoderSpec& spec, Workers& workers);

  // `part` is the rectangle of the picture that this frame redraws; the first frame's is the whole. Call
  // `take` for the previous frame's bytes first.
  const SinkSpec& startFrame(Rect part, double milliseconds);
  // Where the part's rows go.
  [[nodiscard]] RowSink& rows() { return padder_ ? static_cast<RowSink&>(*padder_) : *sink_; }
  // The next bytes of the file, or the part's samples where the format's codec is loaded on demand.
  ByteBuffer take() { return sink_->take(); }
  // After the last frame: what goes around all the bytes that were taken.
  [[nodiscard]] Envelope envelope() const;

  [[nodiscard]] bool flattens() const { return spec_.flattens; }
  // Whether the format cannot hold all of the metadata that was to be kept.
  [[nodiscard]] bool dropsMetadata() const { return dropsMetadata_; }
  [[nodiscard]] bool dropsGainMap() const { return dropsGainMap_; }

 private:
  void carryGainMap(const Framing& framing);

  const WriteSupport& writing_;
  Workers& workers_;
  Rect place_;
  Pixel padding_;
  SinkSpec spec_;
  bool dropsMetadata_;
  bool dropsGainMap_ = false;
  std::unique_ptr<FrameSink> sink_;
  std::optional<Padder> padder_;
};

}  // namespace kakudai
