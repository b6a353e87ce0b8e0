#pragma once

#include <emscripten/bind.h>
#include <emscripten/val.h>

#include <cstdint>
#include <span>
#include <vector>

#include "image/bytes.h"
#include "workers.h"

// What the bindings share. Emscripten writes their TypeScript types from them. Arrays cross by copying,
// because a view of the heap goes stale when the heap grows.
namespace kakudai::bindings {

using emscripten::class_;
using emscripten::val;
using emscripten::value_object;

// JavaScript values under the types that values.cpp gives them.
EMSCRIPTEN_DECLARE_VAL_TYPE(BytesIn);
EMSCRIPTEN_DECLARE_VAL_TYPE(BytesOut);
EMSCRIPTEN_DECLARE_VAL_TYPE(FloatsIn);
EMSCRIPTEN_DECLARE_VAL_TYPE(FloatsOut);

// One instance of a module has one set. It lasts until its worker is terminated.
Workers& workers();

template <typename T>
val viewOf(std::span<T> values) {
  return val(emscripten::typed_memory_view(values.size(), values.data()));
}

template <typename T>
std::vector<T> vectorOf(const val& array) {
  std::vector<T> values(array["length"].as<std::size_t>());
  viewOf(std::span(values)).template call<void>("set", array);
  return values;
}

inline ByteBuffer copyIn(const BytesIn& array) { return vectorOf<std::uint8_t>(array); }
inline std::vector<float> copyIn(const FloatsIn& array) { return vectorOf<float>(array); }
inline BytesOut copyOut(ByteView bytes) { return BytesOut(viewOf(bytes).call<val>("slice")); }
inline FloatsOut copyOut(std::span<const float> values) {
  return FloatsOut(viewOf(values).call<val>("slice"));
}

}  // namespace kakudai::bindings
