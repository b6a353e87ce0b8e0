#pragma once

#include <memory>
#include <optional>
#include <utility>
#include <variant>

#include "codecs/header.h"
#include "image/samples.h"
#include "workers.h"

// What a picture format consists of. Whatever reads a file throws Error with the code "bad-picture",
// "unsupported-format" or "too-large".
namespace kakudai {

// A file in the form that its codec takes, where that is loaded on demand and not part of the core.
struct CodedFrame {
  ByteBuffer file;
};

using Frame = std::variant<Samples, CodedFrame>;

// Gives a file's frames in order.
class FrameSource {
 public:
  FrameSource() = default;
  FrameSource(const FrameSource&) = delete;
  FrameSource& operator=(const FrameSource&) = delete;
  virtual ~FrameSource() = default;

  virtual std::optional<Frame> next() = 0;
};

// Takes the rows of each frame in turn, and makes bytes of them.
class FrameSink : public RowSink {
 public:
  // The bytes made since the last call. After the last row, it gives all that remain.
  virtual ByteBuffer take() = 0;
};

// What a sink is to write.
struct SinkSpec {
  SampleLayout layout;    // the channels that the file is to have, at the source's depth
  bool grey = false;      // no pixel has colour, however many channels there are
  bool flattens = false;  // the rows have alpha, which the file cannot hold
  Metadata metadata;
};

struct Writing {
  bool holdsAlpha = true;
  bool holdsGrey = true;
  bool (*holdsColourChunks)(const Metadata& metadata) = nullptr;  // none, where it is absent
  std::unique_ptr<FrameSink> (*open)(const SinkSpec& spec, Workers& workers);
  // Where the sink gives samples to a codec that is loaded on demand: completes the file that this made.
  ByteBuffer (*attach)(ByteView file, const Metadata& metadata) = nullptr;
};

struct Format {
  const char* name;
  // By its first bytes.
  bool (*recognise)(ByteView file);
  // Decodes no pixels.
  Header (*inspect)(ByteView file);
  // The file outlasts the source.
  std::unique_ptr<FrameSource> (*decode)(ByteView file, const Header& header, Workers& workers);
  std::optional<Writing> writing;
};

inline bool hasAt(ByteView file, std::size_t offset, std::string_view signature) {
  return file.size() >= offset && asText(file).substr(offset).starts_with(signature);
}

// The source of a still picture.
inline std::unique_ptr<FrameSource> oneFrame(Frame frame) {
  struct Still : FrameSource {
    std::optional<Frame> left;
    std::optional<Frame> next() override { return std::exchange(left, std::nullopt); }
  };
  auto still = std::make_unique<Still>();
  still->left = std::move(frame);
  return still;
}

}  // namespace kakudai
