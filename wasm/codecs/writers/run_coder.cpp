#include "codecs/writers/run_coder.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <functional>
#include <memory>
#include <queue>
#include <utility>

// RFC 1951 defines the symbols and the layout of a block.
namespace kakudai {
namespace {

constexpr int kEndOfBlock = 256;
constexpr int kSymbols = 286;
constexpr int kLongestRun = 258;
// Four such codes, after 7 bits left over, fit a 64-bit word.
constexpr int kLongestCode = 14;

using Counts = std::array<std::uint32_t, kSymbols>;

struct Bits {
  std::uint32_t value = 0;
  int length = 0;
};

// Huffman codes are sent from their highest bit, and all else from the lowest.
Bits reversed(std::uint32_t code, int length) {
  Bits bits{0, length};
  for (int bit = 0; bit < length; ++bit) bits.value |= (code >> bit & 1) << (length - 1 - bit);
  return bits;
}

std::array<int, kSymbols> huffmanLengths(const Counts& counts) {
  using Node = std::pair<std::uint32_t, int>;
  std::priority_queue<Node, std::vector<Node>, std::greater<>> rarest;
  for (int symbol = 0; symbol < kSymbols; ++symbol) {
    if (counts[symbol] > 0) rarest.emplace(counts[symbol], symbol);
  }
  std::array<int, 2 * kSymbols> parents{};
  for (int parent = kSymbols; rarest.size() > 1; ++parent) {
    std::uint32_t count = 0;
    for (int child = 0; child < 2; ++child, rarest.pop()) {
      count += rarest.top().first;
      parents[rarest.top().second] = parent;
    }
    rarest.emplace(count, parent);
  }
  std::array<int, kSymbols> lengths{};
  for (int symbol = 0; symbol < kSymbols; ++symbol) {
    for (int node = symbol; parents[node] != 0; node = parents[node]) ++lengths[symbol];
  }
  return lengths;
}

std::array<Bits, kSymbols> makeCodes(Counts counts) {
  std::array<int, kSymbols> lengths = huffmanLengths(counts);
  // Treating the rarest symbols as commoner makes the tree shallower.
  for (std::uint32_t least = 4; std::ranges::max(lengths) > kLongestCode; least *= 2) {
    for (std::uint32_t& count : counts) count = count == 0 ? 0 : std::max(count, least);
    lengths = huffmanLengths(counts);
  }
  std::array<Bits, kSymbols> codes{};
  std::uint32_t next = 0;
  for (int length = 1; length <= kLongestCode; ++length, next *= 2) {
    for (int symbol = 0; symbol < kSymbols; ++symbol) {
      if (lengths[symbol] == length) codes[symbol] = reversed(next++, length);
    }
  }
  return codes;
}

struct RunSymbol {
  int symbol;
  Bits extra;
};

// For runs of 8 or more.
RunSymbol runSymbol(int length) {
  if (length == kLongestRun) return {kSymbols - 1, {}};
  const std::uint32_t offset = length - 3;
  const int extraBits = std::bit_width(offset) - 3;
  return {kEndOfBlock + 1 + 4 * extraBits + static_cast<int>(offset >> extraBits),
          {offset & ((1U << extraBits) - 1), extraBits}};
}

// Splits the bytes into runs that repeat the byte before them, and groups of up to four literals.
template <typename Literals, typename Run>
void tokenise(ByteView bytes, Literals literals, Run run) {
  const std::uint8_t* at = bytes.data();
  const std::uint8_t* end = at + bytes.size();
  const auto startsRun = [&] { return std::memcmp(at - 1, at, 8) == 0; };
  literals(at++, 1);
  while (end - at >= 8) {
    if (!startsRun()) {
      literals(at, 4);
      at += 4;
      continue;
    }
    const std::uint8_t* start = at;
    const std::uint8_t* limit = at + std::min<std::ptrdiff_t>(kLongestRun, end - at);
    while (limit - at >= 8 && startsRun()) at += 8;
    while (at < limit && *at == at[-1]) ++at;
    run(runSymbol(at - start));
  }
  while (at < end) literals(at++, 1);
}

// Of many bytes, only a quarter are counted. Every symbol then gets a code, as the rest may have it.
Counts countSymbols(ByteView bytes) {
  constexpr std::size_t kLeastSampled = 64 << 10;
  constexpr std::size_t kSample = 1 << 10;
  // One table for each of four neighbours, which are often equal and would wait for each other.
  std::array<Counts, 4> tables{};
  const auto add = [&](ByteView part) {
    tokenise(
        part,
        [&](const std::uint8_t* literals, int count) {
          for (int index = 0; index < count; ++index) ++tables[index][literals[index]];
        },
        [&](RunSymbol run) { ++tables[0][run.symbol]; });
  };
  Counts counts{};
  if (bytes.size() < kLeastSampled) {
    add(bytes);
  } else {
    for (std::size_t at = 0; at + kSample <= bytes.size(); at += 4 * kSample) add(bytes.subspan(at, kSample));
    counts.fill(1);
  }
  for (const Counts& table : tables) std::ranges::transform(table, counts, counts.begin(), std::plus{});
  counts[kEndOfBlock] = 1;
  return counts;
}

// Needs 8 bytes of room beyond what it writes.
class BitWriter {
 public:
  explicit BitWriter(std::uint8_t* out) : out_(out) {}

  // At most 56 bits between flushes.
  void add(Bits bits) {
    pending_ |= std::uint64_t{bits.value} << count_;
    count_ += bits.length;
  }

  void flush() {
    static_assert(std::endian::native == std::endian::little);
    std::memcpy(out_, &pending_, sizeof pending_);
    out_ += count_ / 8;
    pending_ >>= count_ & ~7U;
    count_ %= 8;
  }

  void put(Bits bits) {
    add(bits);
    flush();
  }

  void padToByte() { put({0, static_cast<int>(-count_ % 8)}); }
  [[nodiscard]] std::uint8_t* end() const { return out_; }

 private:
  std::uint8_t* out_;
  std::uint64_t pending_ = 0;
  unsigned count_ = 0;
};

}  // namespace

ByteBuffer codeRuns(ByteView bytes) {
  const std::array<Bits, kSymbols> codes = makeCodes(countSymbols(bytes));
  const auto out = std::make_unique_for_overwrite<std::uint8_t[]>(bytes.size() * kLongestCode / 8 + kSymbols);
  BitWriter writer(out.get());
  writer.put({0b100, 3});  // not the last block; it brings its own codes
  writer.put({kSymbols - 257, 5});
  writer.put({0, 5});  // one distance
  // Code lengths are sent plainly in 4 bits each, without the three symbols that repeat them.
  writer.put({19 - 4, 4});
  for (int index = 0; index < 19; ++index) writer.put({index < 3 ? 0U : 4U, 3});
  for (const Bits& code : codes) writer.put(reversed(code.length, 4));
  writer.put(reversed(1, 4));  // that distance takes one bit
  tokenise(
      bytes,
      [&](const std::uint8_t* literals, int count) {
        for (int index = 0; index < count; ++index) writer.add(codes[literals[index]]);
        writer.flush();
      },
      [&](RunSymbol run) {
        writer.add(codes[run.symbol]);
        writer.add(run.extra);
        writer.put({0, 1});
      });
  writer.put(codes[kEndOfBlock]);
  // An empty stored block leads to a whole byte.
  writer.put({0, 3});
  writer.padToByte();
  writer.put({0xffff0000, 32});
  return {out.get(), writer.end()};
}

}  // namespace kakudai
