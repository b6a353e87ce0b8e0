#include <gif_lib.h>

#include <bit>
#include <cmath>
#include <stdexcept>

#include "codecs/on_demand/module.h"
#include "codecs/on_demand/shared_palette.h"

namespace kakudai {
namespace {

constexpr Colour kClear = 1 << 24;
constexpr std::size_t kPaletteSize = 256;
// One entry is for transparency.
constexpr std::size_t kMostColours = kPaletteSize - 1;

void closeWrittenGif(GifFileType* gif) { EGifCloseFile(gif, nullptr); }

// One pixel of the canvas. While its wanted colour is unchanged it keeps the palette colour that it was
// given, so that nothing shimmers where nothing moves.
struct Dot {
  Colour wanted = kClear;
  // The palette colour that it was given, and the wanted colour at that time.
  Colour chosen = kClear;
  Colour chosenFor = kClear;
  bool isShown = false;

  [[nodiscard]] bool isNew() const { return wanted != chosenFor; }
  [[nodiscard]] bool needsDrawing() const { return wanted != kClear && (isNew() || !isShown); }
};

// A palette as giflib takes it.
struct ColourTable {
  ColourTable(const std::vector<Colour>& colours, int clearIndex) {
    std::ranges::transform(colours, entries.begin(), [](Colour colour) {
      return GifColorType{static_cast<GifByteType>(colour >> 16), static_cast<GifByteType>(colour >> 8),
                          static_cast<GifByteType>(colour)};
    });
    const unsigned last = std::max({static_cast<int>(colours.size()) - 1, clearIndex, 1});
    const int bits = std::bit_width(last);
    map = {1 << bits, bits, false, entries.data()};
  }

  std::array<GifColorType, kPaletteSize> entries{};
  ColorMapObject map{};
};

// In GIF, a pixel becomes transparent again only by the disposal of the frame before. So each frame is held
// back until the next one is known.
class GifWriter : public CanvasWriter {
 public:
  ByteBuffer finish() override {
    writePending({});
    gif_.reset();
    return std::move(file_);
  }

 private:
  void writeFrame(const SinkSpec& spec, const Samples& canvas) override {
    const auto colourAt = [&](int x, int y) {
      const std::uint8_t* const pixel = &canvas.bytes[canvas.layout.offset(y, x)];
      return canvas.layout.hasAlpha() && pixel[3] < 128 ? kClear : colourOf({pixel[0], pixel[1], pixel[2]});
    };
    Rect part = spec.frame.part;
    if (spec.frame.index == 0) {
      start(spec);
    } else {
      Rect cleared;
      forDots(part, [&](Dot& dot, int x, int y) {
        if (dot.wanted != kClear && colourAt(x, y) == kClear) cleared = cleared.joined({x, y, 1, 1});
      });
      part = part.joined(writePending(cleared));
    }
    forDots(spec.frame.part, [&](Dot& dot, int x, int y) { dot.wanted = colourAt(x, y); });
    pending_ = part;
    delay_ = std::min<std::int64_t>(std::llround(spec.frame.milliseconds / 10), UINT16_MAX);
  }

  template <typename Visit>
  void forDots(Rect rect, Visit visit) {
    for (int y = rect.y; y < rect.bottom(); ++y) {
      for (int x = rect.x; x < rect.right(); ++x) visit(dots_[y * width_ + x], x, y);
    }
  }

  void check(int status) const {
    if (status != GIF_OK) throw std::runtime_error("giflib's status " + std::to_string(gif_->Error));
  }

  void start(const SinkSpec& spec) {
    const FrameSpec& frame = spec.frame;
    width_ = frame.canvas.width;
    dots_.resize(static_cast<std::size_t>(width_) * frame.canvas.height);
    redraws_ = spec.layout.hasAlpha() && frame.isAnimated;
    const auto receive = [](GifFileType* gif, const GifByteType* bytes, int count) {
      append(*static_cast<ByteBuffer*>(gif->UserData), ByteView(bytes, count));
      return count;
    };
    gif_.reset(allocated(EGifOpen(&file_, receive, nullptr)));
    EGifSetGifVersion(gif_.get(), true);
    keepPalette(spec);
    const ColourTable table(kept_ ? kept_->colours() : std::vector<Colour>(), keptClear_);
    check(EGifPutScreenDesc(gif_.get(), width_, frame.canvas.height, 8, 0, kept_ ? &table.map : nullptr));
    ByteBuffer repeats{1};
    appendNumber(repeats, std::clamp(frame.plays - 1, 0, UINT16_MAX), 2, Endian::Little);
    if (frame.isAnimated && frame.plays != 1) writeExtension("NETSCAPE2.0", repeats);
  }

  // Without a clear entry, an animation takes one more, if there is room, for what a frame leaves as it is.
  void keepPalette(const SinkSpec& spec) {
    std::vector<Colour> colours;
    for (ByteReader entries(spec.metadata.palette); !entries.done();) {
      const Colour colour = colourOf({entries.u8(), entries.u8(), entries.u8()});
      const bool isClear = entries.u8() < 128;
      if (isClear && keptClear_ == NO_TRANSPARENT_COLOR) keptClear_ = static_cast<int>(colours.size());
      colours.push_back(isClear ? colour | kClear : colour);
    }
    if (colours.empty()) return;
    if (keptClear_ == NO_TRANSPARENT_COLOR && spec.frame.isAnimated && colours.size() < kPaletteSize)
      keptClear_ = static_cast<int>(colours.size());
    kept_.emplace(std::move(colours));
  }

  void writeExtension(std::string_view name, ByteView content) {
    check(EGifPutExtensionLeader(gif_.get(), APPLICATION_EXT_FUNC_CODE));
    check(EGifPutExtensionBlock(gif_.get(), name.size(), name.data()));
    for (ByteReader reader(content); !reader.done();) {
      const ByteView block = reader.take(std::min<std::size_t>(reader.rest().size(), UINT8_MAX));
      check(EGifPutExtensionBlock(gif_.get(), block.size(), block.data()));
    }
    check(EGifPutExtensionTrailer(gif_.get()));
  }

  // The squared error of the worst palette entry, if these pixels were saved as a still picture. It is the
  // yardstick for how much error a shared palette may have.
  double usualErrorOf(Rect rect) {
    Histogram wanted;
    forDots(rect, [&](const Dot& dot, int, int) {
      if (dot.wanted != kClear) ++wanted[dot.wanted];
    });
    auto colours = sortedColours(wanted);
    return std::ranges::max(boxesOf(colours, kMostColours), {}, &ColourBox::error).error();
  }

  Palette paletteFor(Rect rect, bool& isWhole) {
    // With transparency, later frames may have to repeat all of these colours, so the first leaves entries
    // free for their new ones.
    constexpr std::size_t kMostAtFirst = 208;
    // With more colours to hold than this, so few could stay that the search is not worth its time.
    constexpr std::size_t kMostHeld = 8 * kPaletteSize;
    Histogram held;
    Histogram fresh;
    Histogram all;
    forDots(rect, [&](const Dot& dot, int, int) {
      if (dot.needsDrawing()) ++(dot.isNew() ? fresh[dot.wanted] : held[dot.chosen]);
      if (all.size() <= kPaletteSize) ++all[dot.isNew() ? dot.wanted : dot.chosen];
    });
    // A picture of exactly 256 colours has no entry to spare for transparency.
    isWhole = all.size() == kPaletteSize && !all.contains(kClear);
    if (isWhole) return Palette(chooseColours(all, kPaletteSize));
    std::erase_if(fresh, [&](const auto& entry) { return held.contains(entry.first); });
    if (held.size() + fresh.size() <= kMostColours || held.size() > kMostHeld) {
      fresh.merge(held);
      return Palette(chooseColours(fresh, kMostColours));
    }
    if (held.empty()) return Palette(chooseColours(fresh, redraws_ ? kMostAtFirst : kMostColours));
    auto colours = sortedColours(fresh);
    return Palette(
        SharedPalette(held, boxesOf(colours, 2 * kPaletteSize), usualErrorOf(rect)).choose(kMostColours));
  }

  // Floyd and Steinberg's dither, among the new pixels and those whose colour has had to give way.
  void chooseNew(Rect rect, Palette& palette) {
    constexpr int kMostError = 16 * 12;
    using Errors = std::vector<std::array<int, 3>>;
    Errors here(rect.width + 2);
    Errors below(rect.width + 2);
    forDots(rect, [&](Dot& dot, int x, int /*y*/) {
      const int at = x - rect.x + 1;
      if (at == 1) here = std::exchange(below, Errors(rect.width + 2));
      if (!dot.isNew() && (!dot.needsDrawing() || palette.has(dot.chosen))) return;
      dot.chosen = dot.chosenFor = dot.wanted;
      dot.isShown = false;
      if (dot.wanted == kClear || palette.has(dot.wanted)) return;
      std::array<int, 3> aim{};
      for (int channel = 0; channel < 3; ++channel) {
        aim[channel] = std::clamp(
            channelOf(dot.wanted, channel) + std::clamp(here[at][channel], -kMostError, kMostError) / 16, 0,
            255);
      }
      dot.chosen = palette.colours()[palette.nearest(colourOf(aim))];
      for (int channel = 0; channel < 3; ++channel) {
        // Passing on all of the error would make grain of it.
        const int error = (aim[channel] - channelOf(dot.chosen, channel)) * 3 / 4;
        here[at + 1][channel] += 7 * error;
        below[at - 1][channel] += 3 * error;
        below[at][channel] += 5 * error;
        below[at + 1][channel] += error;
      }
    });
  }

  void describeFrame(Rect rect, const Palette& palette, int clearIndex, bool clears) {
    const ColourTable table(palette.colours(), clearIndex);
    const GraphicsControlBlock control{clears ? DISPOSE_BACKGROUND : DISPOSE_DO_NOT, false, delay_,
                                       clearIndex};
    std::array<GifByteType, 4> extension{};
    check(EGifPutExtension(gif_.get(), GRAPHICS_EXT_FUNC_CODE, EGifGCBToExtension(&control, extension.data()),
                           extension.data()));
    check(EGifPutImageDesc(gif_.get(), rect.x, rect.y, rect.width, rect.height, false,
                           kept_ ? nullptr : &table.map));
  }

  // Writes the frame that was held back, with a disposal that leaves `cleared` transparent. Returns the
  // rectangle that this disposal clears, which the next frame must draw again.
  Rect writePending(Rect cleared) {
    const Rect rect = pending_.joined(cleared);
    const bool clears = !cleared.isEmpty();
    bool isWhole = keptClear_ == NO_TRANSPARENT_COLOR;
    Palette palette = kept_ ? *kept_ : paletteFor(rect, isWhole);
    chooseNew(rect, palette);
    const int clearIndex = kept_ || isWhole ? keptClear_ : static_cast<int>(palette.colours().size());
    describeFrame(rect, palette, clearIndex, clears);
    ByteBuffer row(rect.width);
    forDots(rect, [&](Dot& dot, int x, int /*y*/) {
      row[x - rect.x] = isWhole || dot.needsDrawing() ? palette.nearest(dot.chosen) : clearIndex;
      dot.isShown = !clears;
      if (x + 1 == rect.right()) check(EGifPutLine(gif_.get(), row.data(), rect.width));
    });
    return clears ? rect : Rect{};
  }

  ByteBuffer file_;
  Owned<GifFileType, closeWrittenGif> gif_;
  int width_ = 0;
  std::vector<Dot> dots_;
  bool redraws_ = false;
  // The palette that all frames are to have, if one is given.
  std::optional<Palette> kept_;
  int keptClear_ = NO_TRANSPARENT_COLOR;
  Rect pending_;
  int delay_ = 0;
};

}  // namespace

std::unique_ptr<FileWriter> openModuleWriter() { return std::make_unique<GifWriter>(); }

}  // namespace kakudai
