#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "codecs/format.h"

namespace kakudai {

// Streams a PNG file, or a frame of one. Its bytes depend neither on the threads nor on how the rows are
// handed over.
class PngWriter : public FrameSink {
 public:
  PngWriter(const SinkSpec& spec, Workers& workers);

  void write(const Rows& rows) override;
  ByteBuffer take() override;

 private:
  void filter(const Rows& rows);
  void index(const Rows& rows);
  void compress(bool last);
  [[nodiscard]] ByteBuffer wrap(ByteBuffer data) const;
  void finish();

  SampleLayout layout_;
  FrameSpec frame_;
  bool grey_;
  ByteBuffer palette_;
  Workers& workers_;
  std::size_t lineBytes_;
  int rowsLeft_;
  std::vector<Pixel> previousRow_;
  // Filtered rows: `history_` bytes that are compressed already, then others up to `filled_`.
  std::unique_ptr<std::uint8_t[]> lines_;
  std::size_t history_ = 0;
  std::size_t filled_ = 0;
  std::uint32_t checksum_ = 1;
  ByteBuffer output_;
  // The pixels of a later frame, which become one chunk.
  ByteBuffer frameData_;
};

}  // namespace kakudai
