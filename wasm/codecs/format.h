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
  // The frame's own header, where it differs from the file's, as a page's may.
  std::optional<Header> header;
};

// Gives a file's frames in order, each composed to its full size. It is called at most `Header::frames`
// times.
class FrameSource {
 public:
  FrameSource() = default;
  FrameSource(const FrameSource&) = delete;
  FrameSource& operator=(const FrameSource&) = delete;
  virtual ~FrameSource() = default;

  virtual Frame next() = 0;
};

// How a format is read.
struct ReadSupport {
  // Decodes no pixels.
  Header (*inspect)(ByteView file);
  // The source keeps a view of `file`, which must outlive it.
  std::unique_ptr<FrameSource> (*decode)(ByteView file, const Header& header, Workers& workers);
};

// A frame's place in its file. A still picture is one frame that covers the canvas, and so is each page.
struct FrameSpec {
  Size canvas;
  // The rectangle that differs from the frame before.
  Rect part;
  int index = 0;
  bool isAnimated = false;
  double milliseconds = 0;
  int plays = 0;
};

// Of the format "yuv", which is a frame for a video encoder. The matrix is a number of ITU-T H.273.
struct YuvTarget {
  int matrix = 1;
  int depth = 8;
};

// What a sink is to write.
struct SinkSpec {
  SampleLayout layout;       // of the part, as the file is to have it
  bool grey = false;         // no pixel has colour, however many channels there are
  bool flattens = false;     // the rows have alpha, which the file cannot hold
  bool alphaIsData = false;  // the colours under alpha 0 matter
  // The metadata's palette is the 16 even greys, which PNG holds without one.
  bool hasSixteenGreys = false;
  int quality = 0;
  // With a palette, a format that can hold one is written indexed.
  Metadata metadata;
  FrameSpec frame;
  YuvTarget yuv;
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

// What a format can hold, and how it is written.
struct WriteSupport {
  int defaultQuality = 100;
  bool holdsAlpha = true;
  bool needsAlpha = false;
  bool holdsGrey = true;
  bool holds16Bits = false;
  bool holdsExif = true;
  bool holdsTexts = false;
  bool holdsGainMap = false;
  // The limit for the EXIF data, and again for XMP's properties.
  std::size_t mostMetadataBytes = 16 << 20;
  ColourSupport colour;
  std::unique_ptr<FrameSink> (*open)(const SinkSpec& spec, Workers& workers);
  // For an animation, given the spec of its last frame.
  Envelope (*envelope)(const SinkSpec& last) = nullptr;
};

struct Format {
  const char* name;
  // Whether a file is of this format, judged by its first bytes.
  bool (*recognise)(ByteView file);
  // Null where its decoder is loaded on demand.
  const ReadSupport* reading = nullptr;
  std::optional<WriteSupport> writing;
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

// A ready `decode` for a FrameSource whose constructor takes the file and its header.
template <typename Source>
std::unique_ptr<FrameSource> openSource(ByteView file, const Header& header, Workers& /*workers*/) {
  return std::make_unique<Source>(file, header);
}

}  // namespace kakudai
