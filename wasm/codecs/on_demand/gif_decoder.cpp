#include <array>
#include <tuple>

#include "codecs/on_demand/gif_codes.h"
#include "codecs/on_demand/module.h"
#include "image/compositor.h"

namespace kakudai {
namespace {

// A frame as the file has it.
struct StoredFrame {
  Rect place;
  bool isInterlaced = false;
  Disposal disposal = Disposal::Keep;
  int hundredths = 0;
  int clearIndex = -1;
  ByteView palette;
  int rootBits = 0;
  ByteBuffer codes;
};

// Goes through a file's records.
class GifFile {
 public:
  explicit GifFile(ByteView file) : reader_(withoutZeroTail(file), Endian::Little) {
    const int flags = reader_.skip(10).u8();
    reader_.skip(2);
    palette_ = readPalette(flags);
  }

  std::optional<StoredFrame> nextFrame(Header& header) {
    constexpr std::size_t kLeastFrameBytes = 12;
    StoredFrame frame;
    // Old writers leave zeros between records, and no end mark or a few other bytes in its place.
    while (!reader_.done() && !reader_.accept(";")) {
      if (reader_.accept(",")) {
        readImage(frame);
        return frame;
      }
      if (reader_.accept("!")) {
        readExtension(header, frame);
      } else if (reader_.u8() != 0 && reader_.rest().size() >= kLeastFrameBytes) {
        throw lostPixels("a record is of no known kind");
      }
    }
    return std::nullopt;
  }

 private:
  ByteView readPalette(int flags) { return reader_.take((flags & 0x80) != 0 ? 6 << (flags & 7) : 0); }

  ByteBuffer readBlocks() {
    ByteBuffer joined;
    while (const int length = reader_.u8()) append(joined, reader_.take(length));
    return joined;
  }

  void readImage(StoredFrame& frame) {
    frame.place = {reader_.u16(), reader_.u16(), reader_.u16(), reader_.u16()};
    const int flags = reader_.u8();
    frame.isInterlaced = (flags & 0x40) != 0;
    const ByteView own = readPalette(flags);
    frame.palette = own.empty() ? palette_ : own;
    frame.rootBits = reader_.u8();
    frame.codes = readBlocks();
  }

  static void readControl(ByteReader control, StoredFrame& frame) {
    const int flags = control.u8();
    const int disposal = flags >> 2 & 7;
    // Some writers put the flag for restoring one bit too high.
    const bool restores = disposal == 3 || disposal == 4;
    frame.disposal = restores ? Disposal::Restore : (disposal == 2 ? Disposal::Clear : Disposal::Keep);
    frame.hundredths = control.u16();
    frame.clearIndex = (flags & 1) != 0 ? control.u8() : -1;
  }

  void readExtension(Header& header, StoredFrame& frame) {
    enum Kind : std::uint8_t { kControl = 0xf9, kApplication = 0xff };
    const int kind = reader_.u8();
    const ByteBuffer joined = readBlocks();
    ByteReader content(joined, Endian::Little);
    if (kind == kControl && joined.size() >= 4) readControl(content, frame);
    if (kind != kApplication) return;
    if (content.accept("ICCRGBG1012")) append(header.metadata.profile, content.rest());
    if ((content.accept("NETSCAPE2.0\1") || content.accept("ANIMEXTS1.0\1")) && content.rest().size() >= 2) {
      const int repeats = content.u16();
      header.plays = repeats == 0 ? 0 : repeats + 1;
    }
  }

  ByteReader reader_;
  ByteView palette_;
};

ByteBuffer entriesOf(ByteView colours) {
  ByteBuffer palette;
  for (ByteReader reader(colours); !reader.done();) {
    append(palette, reader.take(3));
    palette.push_back(UINT8_MAX);
  }
  return palette;
}

Header readGif(ByteView file) {
  Header header{.plays = 1};
  ByteReader screen = ByteReader(file, Endian::Little).skip(6);
  const Size declared{std::max<int>(screen.u16(), 1), std::max<int>(screen.u16(), 1)};
  header.setSize(declared.width, declared.height);
  GifFile gif(file);
  const std::optional<StoredFrame> first = gif.nextFrame(header);
  if (!first) throw truncatedPicture();
  // Browsers make room for a first frame that is larger than the screen.
  header.setSize(std::max(declared.width, first->place.right()),
                 std::max(declared.height, first->place.bottom()));
  try {
    // A frame is counted before it is found, so that a damaged one fails the job that gets to it.
    ++header.frames;
    bool sharesColours = true;
    bool sharesClear = first->clearIndex >= 0 && 3 * first->clearIndex < std::ssize(first->palette);
    for (; const auto frame = gif.nextFrame(header); ++header.frames) {
      sharesColours = sharesColours && std::ranges::equal(frame->palette, first->palette);
      sharesClear = sharesClear && frame->clearIndex == first->clearIndex;
    }
    --header.frames;
    if (sharesColours) header.metadata.palette = entriesOf(first->palette);
    if (sharesColours && sharesClear) header.metadata.palette[4 * first->clearIndex + 3] = 0;
    return header;
  } catch (const Error&) {
    return header;
  }
}

// An index past the palette is transparent. With no palette at all, it is a grey.
std::array<std::array<std::uint8_t, 4>, 256> coloursOf(const StoredFrame& frame) {
  std::array<std::array<std::uint8_t, 4>, 256> colours{};
  ByteReader palette(frame.palette);
  for (int index = 0; index < 256; ++index) {
    const auto grey = static_cast<std::uint8_t>(index);
    if (frame.palette.empty()) colours[index] = {grey, grey, grey, UINT8_MAX};
    if (!palette.done()) colours[index] = {palette.u8(), palette.u8(), palette.u8(), UINT8_MAX};
    if (index == frame.clearIndex) colours[index] = {};
  }
  return colours;
}

Samples pixelsOf(const StoredFrame& frame) {
  using Passes = std::vector<std::tuple<int, int>>;
  const Size size = frame.place.size();
  const SampleLayout layout{size, 4};
  const auto colours = coloursOf(frame);
  const ByteBuffer indices = expandCodes(frame.codes, frame.rootBits, layout.bytes() / 4);
  Samples part{layout, ByteBuffer(layout.bytes())};
  auto index = indices.begin();
  for (const auto& [first, step] :
       frame.isInterlaced ? Passes{{0, 8}, {4, 8}, {2, 4}, {1, 2}} : Passes{{0, 1}}) {
    for (int y = first; y < size.height; y += step) {
      for (int x = 0; x < size.width; ++x)
        std::ranges::copy(colours[*index++], &part.bytes[layout.offset(y, x)]);
    }
  }
  return part;
}

class GifFrames : public FrameSource {
 public:
  GifFrames(ByteView file, const Header& header) : gif_(file), compositor_(header.size, 8) {}

  Frame next() override {
    Header ofFrame;
    const std::optional<StoredFrame> frame = gif_.nextFrame(ofFrame);
    if (!frame) throw truncatedPicture();
    // This refuses a size past the limits.
    ofFrame.setSize(frame->place.width, frame->place.height);
    return {compositor_.draw(pixelsOf(*frame), frame->place, true, frame->disposal),
            10.0 * frame->hundredths};
  }

 private:
  GifFile gif_;
  Compositor compositor_;
};

}  // namespace

const ReadSupport kModuleReadSupport{readGif, openSource<GifFrames>};

}  // namespace kakudai
