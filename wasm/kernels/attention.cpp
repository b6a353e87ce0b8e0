// Scores are held as [key][query], with queries in the lanes. A softmax then needs no sum across lanes, and
// only the queries have to be transposed.
#include "kernels/attention.h"

#include <algorithm>

#include "kernels/vector_math.h"

namespace kakudai {
namespace {

constexpr int kTokens = kWindowTokens;
constexpr int kRun = 2 * kLanes;  // of columns, which never crosses a chunk
constexpr float kAbsent = -1e30F;

// Some columns of a matrix of one window.
template <typename Float>
struct Columns {
  Float* matrix;
  std::ptrdiff_t groupSize;
  int first;

  [[nodiscard]] Float* at(int row, int column) const {
    return matrix + rowOffset(row, groupSize) + columnOffset(first + column);
  }
};

[[gnu::noinline]] void turnQueries(Columns<const float> queries, int depth, const float* bias, float scale,
                                   float* turned) {
  const Float4 factor = splat(scale);
  for (int level = 0; level < depth; level += kLanes) {
    const Float4 offset = load(bias + level) * factor;
    for (int token = 0; token < kTokens; token += kLanes) {
      const float* const from = queries.at(token, level);
      const auto query = [&](int row) { return multiplyAdd(load(from + row * kChunk), factor, offset); };
      const auto levels = transposed(query(0), query(1), query(2), query(3));
      for (int index = 0; index < kLanes; ++index)
        store(turned + (level + index) * kTokens + token, levels[index]);
    }
  }
}

// In blocks of 3 keys and 12 queries. The keys' bias adds the same to all of a query's scores, and is left
// out.
[[gnu::noinline]] void score(Columns<const float> keys, int depth, const float* queries,
                             const float* positionBias, float* scores) {
  constexpr int kSide = 3;
  for (int key = 0; key < kTokens; key += kSide) {
    const float* const keyRow = keys.matrix + rowOffset(key, keys.groupSize);
#pragma clang loop unroll(disable)
    for (int query = 0; query < kTokens; query += kSide * kLanes) {
      const int corner = key * kTokens + query;
      Float4 sums[kSide][kSide];
      for (int row = 0; row < kSide; ++row) {
        for (int part = 0; part < kSide; ++part)
          sums[row][part] = load(positionBias + corner + row * kTokens + part * kLanes);
      }
      const float* across = queries + query;
      for (int run = 0; run < depth; run += kRun) {
        const float* down = keyRow + columnOffset(keys.first + run);
#pragma clang loop unroll(disable)
        for (const float* const end = down + kRun; down != end; ++down, across += kTokens) {
          const Float4 parts[kSide] = {load(across), load(across + kLanes), load(across + 2 * kLanes)};
          for (int row = 0; row < kSide; ++row) {
            const Float4 value = splat(down[row * kChunk]);
            for (int part = 0; part < kSide; ++part)
              sums[row][part] = multiplyAdd(value, parts[part], sums[row][part]);
          }
        }
      }
      for (int row = 0; row < kSide; ++row) {
        for (int part = 0; part < kSide; ++part)
          store(scores + corner + row * kTokens + part * kLanes, sums[row][part]);
      }
    }
  }
}

// Turns scores into weights, not yet normalised, and leaves the reciprocal of each query's sum.
[[gnu::noinline]] void softmax(float* scores, float* shares) {
  const PowerOfTwo power;
#pragma clang loop unroll(disable)
  for (int query = 0; query < kTokens; query += kLanes) {
    float* const first = scores + query;
    // Without normalisation scores can be in the hundreds.
    Float4 peaks[2] = {load(first), load(first + kTokens)};
#pragma clang loop unroll(full)
    for (int key = 2; key < kTokens; ++key)
      peaks[key % 2] = maximum(peaks[key % 2], load(first + key * kTokens));
    const Float4 peak = maximum(peaks[0], peaks[1]);
    Float4 total{};
#pragma clang loop unroll_count(2)
    for (float* at = first; at != first + kTokens * kTokens; at += kTokens) {
      const Float4 weight = power(load(at) - peak);
      store(at, weight);
      total += weight;
    }
    store(shares + query, 1 / total);
  }
}

// In blocks of 4 queries and 8 columns. Weights add up to one, so the values' bias is added last.
[[gnu::noinline]] void mix(Columns<const float> values, int depth, const float* bias, const float* weights,
                           const float* shares, Columns<float> mixed) {
  constexpr int kQueries = 4;
  for (int run = 0; run < depth; run += kRun) {
#pragma clang loop unroll(disable)
    for (int query = 0; query < kTokens; query += kQueries) {
      Float4 left[kQueries] = {};
      Float4 right[kQueries] = {};
      const float* weight = weights + query;
      const float* group = values.at(0, run);
#pragma clang loop unroll(disable)
      for (int key = 0; key < kTokens; key += kGroupRows, group += values.groupSize) {
#pragma clang loop unroll(disable)
        for (const float* value = group; value != group + kGroupRows * kChunk;
             value += kChunk, weight += kTokens) {
          const Float4 leftValues = load(value);
          const Float4 rightValues = load(value + kLanes);
          for (int row = 0; row < kQueries; ++row) {
            const Float4 factor = splat(weight[row]);
            left[row] = multiplyAdd(factor, leftValues, left[row]);
            right[row] = multiplyAdd(factor, rightValues, right[row]);
          }
        }
      }
      float* const to = mixed.at(query, run);
      for (int row = 0; row < kQueries; ++row) {
        const Float4 share = splat(shares[query + row]);
        store(to + row * kChunk, multiplyAdd(left[row], share, load(bias + run)));
        store(to + row * kChunk + kLanes, multiplyAdd(right[row], share, load(bias + run + kLanes)));
      }
    }
  }
}

}  // namespace

void attend(const Attention& attention, const float* projected, const float* bias,
            std::bitset<kWindowTokens> present, float* mixed, float* scratch) {
  const int depth = attention.depth;
  const int channels = attention.heads * depth;
  float* const queries = scratch;
  float* const scores = queries + depth * kTokens;
  float* const shares = scores + kTokens * kTokens;
  const auto from = [&](int first) {
    return Columns<const float>{projected, matrixSize(kGroupRows, 3 * channels), first};
  };
  for (int head = 0; head < attention.heads; ++head) {
    const int first = head * depth;
    turnQueries(from(first), depth, bias + first, attention.scale, queries);
    score(from(channels + first), depth, queries, attention.positionBias + head * kTokens * kTokens, scores);
    for (int key = 0; !present.all() && key < kTokens; ++key) {
      if (!present[key]) std::fill_n(scores + key * kTokens, kTokens, kAbsent);
    }
    softmax(scores, shares);
    mix(from(2 * channels + first), depth, bias + 2 * channels + first, scores, shares,
        {mixed, matrixSize(kGroupRows, channels), first});
  }
}

}  // namespace kakudai
