#pragma once

#include <memory>
#include <optional>
#include <utility>

#include "codecs/header.h"
#include "image/colour/colour_step.h"
#include "image/samples.h"
#include "workers.h"

// What a picture format consists of. Whatever reads a file throws Error with the code "bad-picture",
// "unsupported-format" or "too-large".
namespace kakudai {

struct Frame {
  Samples samples;
  double milliseconds = 0;
  // Where it differs from the file's.
  std::optional<Header> header;
};

// Gives a file's frames in order, each whole. It is asked for no more than the header has.
class FrameSource {
 public:
  FrameSource() = default;
  FrameSource(const FrameSource&) = delete;
  FrameSource& operator=(const FrameSource&) = delete;
  virtual ~FrameSource() = default;

  virtual Frame next() = 0;
};

struct Reading {
  // Decodes no pixels.
  Header (*inspect)(ByteView file);
  // The file outlasts the source.
  std::unique_ptr<FrameSource> (*decode)(ByteView file, const Header& header, Workers& workers);
};

// A frame's place in its file. A still picture is one frame that covers the canvas, and so is each page.
struct FrameSpec {
  Size canvas;
  // What differs from the frame before.
  Rect part;
  int index = 0;
  bool isAnimated = false;
  double milliseconds = 0;
  int plays = 0;
};

// What a sink is to write.
struct SinkSpec {
  SampleLayout layout;    // of the part, as the file is to have it
  bool grey = false;      // no pixel has colour, however many channels there are
  bool flattens = false;  // the rows have alpha, which the file cannot hold
  int quality = 0;
  Metadata metadata;
  FrameSpec frame;
};

// Takes the rows of one frame, and makes bytes of them.
class FrameSink : public RowSink {
 public:
  // The bytes made since the last call. After the last row, it gives all that remain.
  virtual ByteBuffer take() = 0;
};

// The bytes before a file's first frame and after its last, where they depend on how many frames came.
struct Envelope {
  ByteBuffer header;
  ByteBuffer trailer;
};

struct Writing {
  int defaultQuality = 100;
  bool holdsAlpha = true;
  bool needsAlpha = false;
  bool holdsGrey = true;
  bool holds16Bits = false;
  bool holdsExif = true;
  bool holdsTexts = false;
  bool holdsGainMap = false;
  // Of EXIF data, and of XMP's properties.
  std::size_t mostMetadataBytes = 16 << 20;
  ColourSupport colour;
  std::unique_ptr<FrameSink> (*open)(const SinkSpec& spec, Workers& workers);
  // For an animation, given the spec of its last frame.
  Envelope (*envelope)(const SinkSpec& last) = nullptr;
};

struct Format {
  const char* name;
  // By its first bytes.
  bool (*recognise)(ByteView file);
  // Null where its decoder is loaded on demand.
  const Reading* reading = nullptr;
  std::optional<Writing> writing;
};

// The source of a still picture.
inline std::unique_ptr<FrameSource> oneFrame(Samples samples) {
  struct Still : FrameSource {
    Samples samples;
    Frame next() override { return {std::move(samples)}; }
  };
  auto still = std::make_unique<Still>();
  still->samples = std::move(samples);
  return still;
}

// The `decode` of a source that is made from the file and its header.
template <typename Source>
std::unique_ptr<FrameSource> openSource(ByteView file, const Header& header, Workers& /*workers*/) {
  return std::make_unique<Source>(file, header);
}

}  // namespace kakudai
