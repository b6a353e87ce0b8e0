#include <gif_lib.h>

#include <array>
#include <tuple>

#include "codecs/on_demand/module.h"
#include "image/compositor.h"

namespace kakudai {
namespace {

void closeGif(GifFileType* gif) { DGifCloseFile(gif, nullptr); }

// Goes through a file's records.
class GifFile {
 public:
  explicit GifFile(ByteView file) : rest_(withoutZeroTail(file)) {
    int error = 0;
    gif_.reset(DGifOpen(this, supply, &error));
    if (!gif_) fail(error);
  }

  GifFileType* operator->() const { return gif_.get(); }
  [[nodiscard]] const GraphicsControlBlock& control() const { return control_; }

  // Reads up to the next frame's pixels, and tells whether there is one.
  bool findFrame(Header& header) {
    control_ = {.TransparentColor = NO_TRANSPARENT_COLOR};
    for (GifRecordType kind = UNDEFINED_RECORD_TYPE; kind != IMAGE_DESC_RECORD_TYPE;) {
      // Old writers leave a zero between records, or no end mark.
      if (hasAt(rest_, 0, {"\0", 1})) rest_ = rest_.subspan(1);
      if (rest_.empty()) return false;
      check(DGifGetRecordType(gif_.get(), &kind));
      if (kind == TERMINATE_RECORD_TYPE) return false;
      if (kind == EXTENSION_RECORD_TYPE) readExtension(header);
    }
    check(DGifGetImageHeader(gif_.get()));
    codeBits_ = lastByte_;
    return true;
  }

  [[nodiscard]] Rect place() const {
    return {gif_->Image.Left, gif_->Image.Top, gif_->Image.Width, gif_->Image.Height};
  }

  void skipPixels() {
    int codeBits = 0;
    GifByteType* block = nullptr;
    check(DGifGetCode(gif_.get(), &codeBits, &block));
    while (block != nullptr) check(DGifGetCodeNext(gif_.get(), &block));
  }

  // giflib makes pixels even of a code that its table does not have yet. Only padding may read as one.
  void checkCodes() {
    constexpr int kTableSize = 4096;
    const int clear = 1 << codeBits_;
    int last = clear;
    bool isWrong = false;
    for (int code = 0; DGifGetLZCodes(gif_.get(), &code) == GIF_OK && code >= 0;) {
      if (isWrong) throw lostPixels("a code is not in its table");
      isWrong = code > last;
      last = code == clear ? clear : std::min(std::max(last, clear + 1) + 1, kTableSize);
    }
  }

  void readRow(ByteBuffer& indices) {
    check(DGifGetLine(gif_.get(), indices.data(), static_cast<int>(indices.size())));
  }

 private:
  static int supply(GifFileType* gif, GifByteType* bytes, int wanted) {
    GifFile& file = *static_cast<GifFile*>(gif->UserData);
    ByteView& rest = file.rest_;
    const std::size_t count = std::min<std::size_t>(wanted, rest.size());
    std::copy_n(rest.begin(), count, bytes);
    if (count > 0) file.lastByte_ = rest[count - 1];
    rest = rest.subspan(count);
    return static_cast<int>(count);
  }

  [[noreturn]] void fail(int error) const {
    const char* const reason = GifErrorString(error);
    throw rest_.empty() || reason == nullptr ? truncatedPicture() : lostPixels(reason);
  }

  void check(int status) const {
    if (status != GIF_OK) fail(gif_->Error);
  }

  void readExtension(Header& header) {
    int kind = 0;
    GifByteType* block = nullptr;
    ByteBuffer joined;
    for (check(DGifGetExtension(gif_.get(), &kind, &block)); block != nullptr;
         check(DGifGetExtensionNext(gif_.get(), &block))) {
      append(joined, ByteView(block + 1, block[0]));
    }
    ByteReader content(joined, Endian::Little);
    if (kind == GRAPHICS_EXT_FUNC_CODE)
      DGifExtensionToGCB(std::min<std::size_t>(joined.size(), 4), joined.data(), &control_);
    if (kind != APPLICATION_EXT_FUNC_CODE) return;
    if (content.accept("ICCRGBG1012")) append(header.metadata.profile, content.rest());
    if ((content.accept("NETSCAPE2.0\1") || content.accept("ANIMEXTS1.0\1")) && content.rest().size() >= 2) {
      const int repeats = content.u16();
      header.plays = repeats == 0 ? 0 : repeats + 1;
    }
  }

  ByteView rest_;
  Owned<GifFileType, closeGif> gif_;
  GraphicsControlBlock control_{};
  int lastByte_ = 0;
  int codeBits_ = 0;
};

Header readGif(ByteView file) {
  Header header{.plays = 1};
  ByteReader screen = ByteReader(file, Endian::Little).skip(6);
  const Size declared{std::max<int>(screen.u16(), 1), std::max<int>(screen.u16(), 1)};
  header.setSize(declared.width, declared.height);
  GifFile gif(file);
  if (!gif.findFrame(header)) throw truncatedPicture();
  // Browsers make room for a first frame that is larger than the screen.
  header.setSize(std::max(declared.width, gif.place().right()),
                 std::max(declared.height, gif.place().bottom()));
  gif.skipPixels();
  try {
    // A frame is counted before it is found, so that a damaged one fails the job that gets to it.
    for (++header.frames; gif.findFrame(header); ++header.frames) gif.skipPixels();
    --header.frames;
    return header;
  } catch (const Error&) {
    return header;
  }
}

class GifFrames : public FrameSource {
 public:
  GifFrames(ByteView file, const Header& header) : gif_(file), ahead_(file), compositor_(header.size, 8) {}

  Frame next() override {
    Header ofFrame;
    if (!gif_.findFrame(ofFrame) || !ahead_.findFrame(ofFrame)) throw truncatedPicture();
    ahead_.checkCodes();
    const Rect place = gif_.place();
    ofFrame.setSize(place.width, place.height);
    const GraphicsControlBlock& control = gif_.control();
    // Some writers put the flag for restoring one bit too high.
    const bool restores = control.DisposalMode == DISPOSE_PREVIOUS || control.DisposalMode == 4;
    const Disposal disposal =
        restores ? Disposal::Restore
                 : (control.DisposalMode == DISPOSE_BACKGROUND ? Disposal::Clear : Disposal::Keep);
    return {compositor_.draw(readPixels(place.size()), place, true, disposal), 10.0 * control.DelayTime};
  }

 private:
  // An index past the palette is transparent.
  [[nodiscard]] std::array<std::array<std::uint8_t, 4>, 256> palette() const {
    const ColorMapObject* const map =
        gif_->Image.ColorMap != nullptr ? gif_->Image.ColorMap : gif_->SColorMap;
    if (map == nullptr) throw damagedPicture("it has no palette");
    std::array<std::array<std::uint8_t, 4>, 256> colours{};
    for (int index = 0; index < map->ColorCount; ++index) {
      const auto [red, green, blue] = map->Colors[index];
      if (index != gif_.control().TransparentColor) colours[index] = {red, green, blue, UINT8_MAX};
    }
    return colours;
  }

  Samples readPixels(Size size) {
    using Passes = std::vector<std::tuple<int, int>>;
    const auto colours = palette();
    const SampleLayout layout{size, 4};
    Samples part{layout, ByteBuffer(layout.bytes())};
    ByteBuffer indices(size.width);
    for (const auto& [first, step] :
         gif_->Image.Interlace ? Passes{{0, 8}, {4, 8}, {2, 4}, {1, 2}} : Passes{{0, 1}}) {
      for (int y = first; y < size.height; y += step) {
        gif_.readRow(indices);
        for (int x = 0; x < size.width; ++x)
          std::ranges::copy(colours[indices[x]], &part.bytes[layout.offset(y, x)]);
      }
    }
    return part;
  }

  GifFile gif_;
  GifFile ahead_;
  Compositor compositor_;
};

}  // namespace

const Reading kModuleReading{readGif, openSource<GifFrames>};

}  // namespace kakudai
