#pragma once

#include <tiffio.h>

#include <array>
#include <cstdio>
#include <string>

#include "codecs/on_demand/module.h"

namespace kakudai {

// libtiff on bytes in memory. Its errors and warnings are collected, not printed.
class TiffFile {
 public:
  explicit TiffFile(ByteView file) : content_(file) { open("r"); }
  TiffFile(ByteBuffer& output, Endian endian) : output_(&output) {
    open(endian == Endian::Little ? "wl" : "wb");
  }
  TiffFile(const TiffFile&) = delete;
  TiffFile& operator=(const TiffFile&) = delete;

  operator TIFF*() const { return tiff_.get(); }

  // The tag's value, or its default, or else `absent`.
  template <typename T>
  [[nodiscard]] T get(std::uint32_t tag, T absent = {}) const {
    TIFFGetFieldDefaulted(*this, tag, &absent);
    return absent;
  }

  template <typename Item, typename Count>
  [[nodiscard]] std::span<const Item> list(std::uint32_t tag) const {
    Count count = 0;
    const Item* items = nullptr;
    TIFFGetField(*this, tag, &count, &items);
    return {items, count};
  }

  // Errors and warnings since the last call.
  std::vector<std::string> takeMessages() { return std::exchange(messages_, {}); }

 private:
  static TiffFile& self(void* handle) { return *static_cast<TiffFile*>(handle); }

  static int hear(TIFF* /*tiff*/, void* handle, const char* /*module*/, const char* format, va_list values) {
    constexpr std::size_t kMostMessages = 100;
    std::array<char, 200> text{};
    std::vsnprintf(text.data(), text.size(), format, values);
    if (self(handle).messages_.size() < kMostMessages) self(handle).messages_.emplace_back(text.data());
    return 1;
  }

  static tmsize_t read(thandle_t handle, void* bytes, tmsize_t wanted) {
    const ByteView content = self(handle).content();
    const ByteView rest = content.subspan(std::min<toff_t>(self(handle).position_, content.size()));
    const tmsize_t count = std::min<std::size_t>(wanted, rest.size());
    std::copy_n(rest.begin(), count, static_cast<std::uint8_t*>(bytes));
    self(handle).position_ += count;
    return count;
  }

  static tmsize_t write(thandle_t handle, void* bytes, tmsize_t count) {
    TiffFile& file = self(handle);
    file.output_->resize(std::max<std::size_t>(file.output_->size(), file.position_ + count));
    std::copy_n(static_cast<const std::uint8_t*>(bytes), count, file.output_->data() + file.position_);
    file.position_ += count;
    return count;
  }

  static toff_t sizeOf(thandle_t handle) { return self(handle).content().size(); }

  static toff_t seek(thandle_t handle, toff_t offset, int from) {
    toff_t& position = self(handle).position_;
    return position = offset + (from == SEEK_SET ? 0 : (from == SEEK_CUR ? position : sizeOf(handle)));
  }

  [[nodiscard]] ByteView content() const { return output_ != nullptr ? *output_ : content_; }

  void open(const char* mode) {
    const Owned<TIFFOpenOptions, TIFFOpenOptionsFree> options(allocated(TIFFOpenOptionsAlloc()));
    TIFFOpenOptionsSetErrorHandlerExtR(options.get(), hear, this);
    TIFFOpenOptionsSetWarningHandlerExtR(options.get(), hear, this);
    const auto close = [](thandle_t /*handle*/) { return 0; };
    tiff_.reset(TIFFClientOpenExt("TIFF", mode, this, read, write, seek, close, sizeOf, nullptr, nullptr,
                                  options.get()));
    if (!tiff_)
      throw damagedPicture("its header is cut short or corrupt (" +
                           (messages_.empty() ? "" : messages_.back()) + ")");
  }

  ByteView content_;
  ByteBuffer* output_ = nullptr;
  toff_t position_ = 0;
  std::vector<std::string> messages_;
  Owned<TIFF, TIFFClose> tiff_;
};

}  // namespace kakudai
