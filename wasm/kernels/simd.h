#pragma once

#include <array>
#include <cstring>

#ifdef __wasm_relaxed_simd__
#include <wasm_simd128.h>
#endif

namespace kakudai {

// The compilers' own vector type, so that the kernels also build natively for the sanitizers.
using Float4 = float __attribute__((vector_size(16)));
using Int4 = int __attribute__((vector_size(16)));
constexpr int kLanes = 4;
constexpr int kLineFloats = 16;

inline Float4 load(const float* from) {
  Float4 value;
  std::memcpy(&value, from, sizeof value);
  return value;
}

inline void store(float* to, Float4 value) { std::memcpy(to, &value, sizeof value); }

// Not memcpy: on shared memory browsers make that a slow call into their runtime.
inline void copyVectors(const float* from, int floats, float* to) {
  for (int index = 0; index < floats; index += kLanes) store(to + index, load(from + index) + Float4{});
}

inline Float4 splat(float value) { return Float4{value, value, value, value}; }

// a * b + c
inline Float4 multiplyAdd(Float4 a, Float4 b, Float4 c) {
#ifdef __wasm_relaxed_simd__
  return wasm_f32x4_relaxed_madd(a, b, c);
#else
  return a * b + c;
#endif
}

// c - a * b
inline Float4 multiplySubtract(Float4 a, Float4 b, Float4 c) {
#ifdef __wasm_relaxed_simd__
  return wasm_f32x4_relaxed_nmadd(a, b, c);
#else
  return c - a * b;
#endif
}

// These forms become pmin and pmax, one instruction each on x86; WebAssembly's min and max take eight.
inline Float4 minimum(Float4 a, Float4 b) { return b < a ? b : a; }
inline Float4 maximum(Float4 a, Float4 b) { return a < b ? b : a; }

// A constant that the compiler cannot see. Browsers rebuild a literal vector at each use, inside loops too.
inline Float4 hoisted(float value) {
  const volatile float hidden = value;
  return splat(hidden);
}

// Makes the compiler forget what it knows of a value. It costs no instruction.
template <typename Value>
inline void conceal(Value& value) {
  asm("" : "+r"(value));
}

// Keeps later loads after these sums. Browsers follow the order that they are given, and with two rows'
// pixels loaded at once the sums spill, which costs Firefox 40%.
template <typename Vector>
inline void settle([[maybe_unused]] Vector& left, [[maybe_unused]] Vector& right) {
#ifdef __wasm__
  asm volatile("" : "+r"(left), "+r"(right) : : "memory");
#endif
}

inline std::array<Float4, kLanes> transposed(Float4 a, Float4 b, Float4 c, Float4 d) {
  const Float4 lowAb = __builtin_shufflevector(a, b, 0, 4, 1, 5);
  const Float4 highAb = __builtin_shufflevector(a, b, 2, 6, 3, 7);
  const Float4 lowCd = __builtin_shufflevector(c, d, 0, 4, 1, 5);
  const Float4 highCd = __builtin_shufflevector(c, d, 2, 6, 3, 7);
  return {__builtin_shufflevector(lowAb, lowCd, 0, 1, 4, 5),
          __builtin_shufflevector(lowAb, lowCd, 2, 3, 6, 7),
          __builtin_shufflevector(highAb, highCd, 0, 1, 4, 5),
          __builtin_shufflevector(highAb, highCd, 2, 3, 6, 7)};
}

// Adding it rounds to an integer, which is left in the low bits.
constexpr float kRounder = 0x1.8p23F;

// WebAssembly has no prefetch. Reading each cache line once gets all the misses under way together.
inline void prefetch(const volatile float* from, int count) {
  for (int index = 0; index < count; index += kLineFloats) static_cast<void>(from[index]);
}

}  // namespace kakudai
