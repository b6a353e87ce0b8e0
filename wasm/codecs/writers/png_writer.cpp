#include "codecs/writers/png_writer.h"

#include <zlib.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include "codecs/indexer.h"
#include "codecs/png.h"
#include "codecs/writers/deflate.h"
#include "codecs/writers/png_filter.h"
#include "image/pack.h"
#include "rounding.h"

namespace kakudai {
namespace {

// Smaller pieces cost size and more trials, and larger ones would leave threads idle on a small picture.
constexpr std::size_t kPieceBytes = 256 << 10;
// Rows wait until there are two pieces for each of many threads.
constexpr std::size_t kBatchBytes = 32 * kPieceBytes;
// A filter needs the row above, so each task packs one extra row. Several rows a task keep that cost small.
constexpr int kRowsPerTask = 8;

constexpr int kZlibHeader = 0x785e;
constexpr int kEmptyLastBlock = 0x0300;

bool isNearlyAllZeros(ByteView bytes) {
  // A prime, so that the samples fall on every channel and column.
  constexpr std::size_t kStride = 509;
  std::size_t others = 0;
  for (std::size_t at = 0; at < bytes.size(); at += kStride) others += bytes[at] == 0 ? 0 : kStride;
  return others * 32 < bytes.size();
}

// Where pieces start and end. Flat areas get long ones, or each piece's own code table would outweigh it.
std::vector<std::size_t> cutIntoPieces(ByteView bytes, std::size_t start) {
  std::vector<std::size_t> cuts{start};
  while (cuts.back() < bytes.size()) {
    const ByteView rest = bytes.subspan(cuts.back());
    const ByteView longPiece = rest.first(std::min(4 * kPieceBytes, rest.size()));
    cuts.push_back(cuts.back() +
                   (isNearlyAllZeros(longPiece) ? longPiece.size() : std::min(kPieceBytes, rest.size())));
  }
  return cuts;
}

}  // namespace

PngWriter::PngWriter(const SinkSpec& spec, Workers& workers)
    : layout_(spec.layout),
      frame_(spec.frame),
      grey_(spec.grey),
      palette_(spec.metadata.palette),
      workers_(workers),
      lineBytes_(1 + (palette_.empty() ? layout_.rowBytes()
                                       : divideUp(layout_.size.width * pngIndexBits(palette_), 8))),
      rowsLeft_(layout_.size.height),
      previousRow_(layout_.size.width),
      lines_(std::make_unique_for_overwrite<std::uint8_t[]>(kDeflateWindow + kBatchBytes + lineBytes_)),
      output_(startPngFrame(spec)) {
  appendNumber(frameData_, 2 * frame_.index, 4);
}

void PngWriter::write(const Rows& rows) {
  for (int done = 0; done < rows.count;) {
    const int room = (history_ + kBatchBytes - filled_) / lineBytes_ + 1;
    const int count = std::min(room, rows.count - done);
    const Rows part{rows.row(done), rows.stride, rows.width, count};
    palette_.empty() ? filter(part) : index(part);
    filled_ += count * lineBytes_;
    done += count;
    rowsLeft_ -= count;
    if (rowsLeft_ == 0 || count == room) compress(rowsLeft_ == 0);
  }
}

ByteBuffer PngWriter::take() { return std::exchange(output_, {}); }

void PngWriter::filter(const Rows& rows) {
  const int pixelBytes = layout_.pixelBytes();
  workers_.forEach(divideUp(rows.count, kRowsPerTask), [&](int task) {
    const int first = task * kRowsPerTask;
    ByteBuffer above(pixelBytes + layout_.rowBytes());
    ByteBuffer row(above.size());
    packRow(first == 0 ? previousRow_.data() : rows.row(first - 1), layout_, grey_, &above[pixelBytes]);
    for (int y = first; y < std::min(first + kRowsPerTask, rows.count); ++y) {
      packRow(rows.row(y), layout_, grey_, &row[pixelBytes]);
      filterRow(&row[pixelBytes], &above[pixelBytes], layout_.rowBytes(), pixelBytes,
                &lines_[filled_ + y * lineBytes_]);
      row.swap(above);
    }
  });
  std::copy_n(rows.row(rows.count - 1), rows.width, previousRow_.begin());
}

// Differences of indices mean nothing, so these rows get no filter.
void PngWriter::index(const Rows& rows) {
  const int bits = pngIndexBits(palette_);
  workers_.forEach(divideUp(rows.count, kRowsPerTask), [&](int task) {
    Indexer indexer(palette_);
    for (int y = task * kRowsPerTask; y < std::min((task + 1) * kRowsPerTask, rows.count); ++y) {
      std::uint8_t* const line = &lines_[filled_ + y * lineBytes_];
      std::fill_n(line, lineBytes_, 0);
      for (int x = 0; x < rows.width; ++x)
        line[1 + x * bits / 8] |= indexer.indexOf(rows.row(y)[x]) << (8 - bits - x * bits % 8);
    }
  });
}

ByteBuffer PngWriter::wrap(ByteBuffer data) const {
  return frame_.index == 0 ? pngChunk("IDAT", data) : std::move(data);
}

void PngWriter::finish() {
  ByteBuffer trailer;
  appendNumber(trailer, kEmptyLastBlock, 2);
  appendNumber(trailer, checksum_, 4);
  append(frameData_, trailer);
  append(output_, frame_.index == 0 ? pngChunk("IDAT", trailer) : pngChunk("fdAT", frameData_));
  if (!frame_.isAnimated) append(output_, pngChunk("IEND", {}));
}

void PngWriter::compress(bool last) {
  const ByteView lines(lines_.get(), filled_);
  const std::size_t end = last ? filled_ : history_ + (filled_ - history_) / kPieceBytes * kPieceBytes;
  const std::vector<std::size_t> cuts = cutIntoPieces(lines.first(end), history_);
  std::vector<ByteBuffer> chunks(cuts.size() - 1);
  workers_.forEach(cuts.size(), [&](int task) {
    if (task == 0) {
      checksum_ = adler32(checksum_, &lines[history_], end - history_);
    } else {
      ByteBuffer data;
      if (history_ == 0 && task == 1) appendNumber(data, kZlibHeader, 2);
      append(data, deflatePiece(lines.first(cuts[task]), cuts[task - 1]));
      chunks[task - 1] = wrap(std::move(data));
    }
  });

  for (const ByteBuffer& chunk : chunks) append(frame_.index == 0 ? output_ : frameData_, chunk);
  if (last) return finish();
  const ByteView kept = lines.subspan(end - kDeflateWindow);
  std::memmove(lines_.get(), kept.data(), kept.size());
  history_ = kDeflateWindow;
  filled_ = kept.size();
}

}  // namespace kakudai
