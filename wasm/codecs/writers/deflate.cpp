#include "codecs/writers/deflate.h"

#include <zlib.h>

#include <algorithm>
#include <new>

#include "codecs/writers/run_coder.h"

namespace kakudai {
namespace {

// How many earlier places zlib tries for each repeat. The thorough search is that of libpng's default.
constexpr int kQuickSearch = 8;
constexpr int kThoroughSearch = 128;
constexpr std::size_t kTrialBytes = 6 << 10;
// The run coder's table of codes is about so much longer than zlib's. That is nothing in a piece, but would
// decide the trial of a smooth picture.
constexpr std::size_t kLongerTableBytes = 110;

ByteBuffer searchRepeats(ByteView bytes, std::size_t start, int search) {
  const ByteView piece = bytes.subspan(start);
  const ByteView history = bytes.first(start).last(std::min(start, kDeflateWindow));
  // The bound leaves out the empty block that ends a piece.
  ByteBuffer out(compressBound(piece.size()) + 64);
  z_stream stream{};
  if (deflateInit2(&stream, 6, Z_DEFLATED, -MAX_WBITS, 8, Z_FILTERED) != Z_OK) throw std::bad_alloc();
  deflateTune(&stream, 8, 16, 258, search);
  deflateSetDictionary(&stream, history.data(), history.size());
  stream.next_in = const_cast<std::uint8_t*>(piece.data());
  stream.avail_in = piece.size();
  stream.next_out = out.data();
  stream.avail_out = out.size();
  deflate(&stream, Z_SYNC_FLUSH);
  deflateEnd(&stream);
  return {out.data(), stream.next_out};
}

}  // namespace

// A trial on the piece's end picks the fastest way that stays near libpng's size.
ByteBuffer deflatePiece(ByteView bytes, std::size_t start) {
  if (bytes.size() - start < 2 * kTrialBytes) return searchRepeats(bytes, start, kThoroughSearch);
  const std::size_t searched = searchRepeats(bytes, bytes.size() - kTrialBytes, kQuickSearch).size();
  const std::size_t withRuns = codeRuns(bytes.last(kTrialBytes)).size() - kLongerTableBytes;
  if (withRuns * 100 <= searched * 108) return codeRuns(bytes.subspan(start));
  // Where repeats are long, a thorough search both gains the most and costs the least.
  return searchRepeats(bytes, start, searched * 8 < kTrialBytes ? kThoroughSearch : kQuickSearch);
}

}  // namespace kakudai
