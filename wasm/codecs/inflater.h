#pragma once

#include <zlib.h>

#include <new>

#include "codecs/byte_io.h"

namespace kakudai {

class Inflater {
 public:
  explicit Inflater(int windowBits = MAX_WBITS) {
    if (inflateInit2(&stream_, windowBits) != Z_OK) throw std::bad_alloc();
  }
  Inflater(const Inflater&) = delete;
  Inflater& operator=(const Inflater&) = delete;
  ~Inflater() { inflateEnd(&stream_); }

  // Hands what `input` inflates to over in pieces, for as long as take() returns true.
  template <typename Take>
  void feed(ByteView input, Take take) {
    stream_.next_in = const_cast<std::uint8_t*>(input.data());
    stream_.avail_in = input.size();
    while (status_ == Z_OK && stream_.avail_in > 0) {
      stream_.next_out = buffer_.data();
      stream_.avail_out = buffer_.size();
      status_ = inflate(&stream_, Z_NO_FLUSH);
      if (status_ == Z_MEM_ERROR) throw std::bad_alloc();
      if (!take(ByteView(buffer_.data(), stream_.next_out))) status_ = Z_BUF_ERROR;
    }
  }

  [[nodiscard]] bool ended() const { return status_ == Z_STREAM_END; }

 private:
  z_stream stream_{};
  int status_ = Z_OK;
  ByteBuffer buffer_ = ByteBuffer(256 << 10);
};

// Nothing where the stream is broken, or longer than that.
inline ByteBuffer inflateWhole(ByteView stream, std::size_t mostBytes) {
  ByteBuffer whole;
  Inflater inflater;
  inflater.feed(stream, [&](ByteView piece) {
    append(whole, piece);
    return whole.size() <= mostBytes;
  });
  return inflater.ended() ? whole : ByteBuffer{};
}

}  // namespace kakudai
