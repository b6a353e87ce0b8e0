#pragma once

#include <algorithm>

#include "codecs/format.h"

// Each file of this folder is a module of its own, which a job loads when it needs it. One that reads a
// format defines kModuleReadSupport, and one that writes it defines openModuleWriter.
namespace kakudai {

extern const ReadSupport kModuleReadSupport;

inline Error zerosForPixels() {
  return damagedPicture("its pixel data ends in zeros, as after an interrupted download");
}

// Takes what the core's sink has packed, frame after frame or page after page.
class FileWriter {
 public:
  FileWriter() = default;
  FileWriter(const FileWriter&) = delete;
  FileWriter& operator=(const FileWriter&) = delete;
  virtual ~FileWriter() = default;

  virtual void startFrame(const SinkSpec& spec) = 0;
  // Whole rows.
  virtual void write(ByteBuffer rows) = 0;
  virtual ByteBuffer finish() = 0;
};

std::unique_ptr<FileWriter> openModuleWriter();

// For a library that takes whole frames.
class CanvasWriter : public FileWriter {
 public:
  void startFrame(const SinkSpec& spec) final {
    spec_ = spec;
    canvas_.layout = {spec.frame.canvas, spec.layout.channels, spec.layout.depth};
    canvas_.bytes.resize(canvas_.layout.bytes());
    row_ = spec.frame.part.y;
  }

  void write(ByteBuffer rows) final {
    const Rect part = spec_.frame.part;
    for (ByteReader reader(rows); !reader.done(); ++row_) {
      std::ranges::copy(reader.take(spec_.layout.rowBytes()),
                        &canvas_.bytes[canvas_.layout.offset(row_, part.x)]);
    }
    if (row_ == part.bottom()) writeFrame(spec_, canvas_);
  }

 protected:
  virtual void writeFrame(const SinkSpec& spec, const Samples& canvas) = 0;

 private:
  SinkSpec spec_;
  Samples canvas_;
  int row_ = 0;
};

template <auto destroy>
struct Destroyer {
  template <typename T>
  void operator()(T* made) const {
    destroy(made);
  }
};

// What a C library made.
template <typename T, auto destroy>
using Owned = std::unique_ptr<T, Destroyer<destroy>>;

// Such a library gives null where memory has run out.
template <typename T>
T* allocated(T* made) {
  if (made == nullptr) throw std::bad_alloc();
  return made;
}

}  // namespace kakudai
