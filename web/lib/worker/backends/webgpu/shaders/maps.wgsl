// What all kernels share. Maps are stored as `Stored`, and all arithmetic is float32.

// wasm/gpu/call.h explains these three.
struct View {
  strides: vec4i,
  size: vec2i,
  origin: vec2i,
  offset: i32,
  channels: i32,
  gain: i32,
}

struct Part {
  @align(16) offset: i32,
  rowStride: i32,
  sliceStride: i32,
  slices: i32,
}

struct Call {
  result: View,
  first: View,
  second: View,
  extent: vec2i,
  shift: vec2i,
  slices: i32,
  taps: i32,
  stride: i32,
  spread: i32,
  weights: i32,
  bias: i32,
  slopes: i32,
  mode: i32,
  low: f32,
  high: f32,
  partCount: i32,
  parts: array<Part, 8>,
}

@group(0) @binding(0) var<uniform> call: Call;
@group(0) @binding(1) var<storage, read> upload: array<f32>;
@group(0) @binding(2) var<storage, read_write> download: array<f32>;
@group(0) @binding(3) var<storage, read_write> arena: array<Stored>;
@group(0) @binding(4) var<storage, read_write> strips: array<Stored>;
// One buffer, seen in two ways.
@group(1) @binding(0) var<storage, read> numbers: array<vec4f>;
@group(1) @binding(1) var<storage, read> matrices: array<mat4x4f>;

const THREADS = 64;
const STATUS = 0;
const LANES = vec4i(0, 1, 2, 3);

struct Thread {
  // The slice, the run of pixels and the image. Neighbours in x read the same input, which keeps it in the cache.
  @builtin(workgroup_id) group: vec3u,
  @builtin(local_invocation_index) index: u32,
}

// A place is (x, y, slice, image). The last workgroup has threads below the extent.
fn placeOf(thread: Thread) -> vec4i {
  let pixel = i32(thread.group.y * THREADS + thread.index);
  return vec4i(pixel % call.extent.x, pixel / call.extent.x, i32(thread.group.x), i32(thread.group.z));
}

fn slicesOf(view: View) -> i32 {
  return (view.channels + 3) / 4;
}

fn address(view: View, place: vec4i) -> i32 {
  return view.offset + dot(view.strides, place);
}

fn readAt(view: View, place: vec4i) -> vec4f {
  return vec4f(arena[address(view, place)]);
}

// Padding, in graph/operators/filter.h.
const ZEROS = 0;
const REFLECT = 2;

// The pixel along one axis that stands in for one beyond a map. For zeros it stays outside.
fn standIn(place: i32, length: i32, padding: i32) -> i32 {
  let last = length - 1;
  let inside = clamp(select(place, last - abs(last - abs(place)), padding == REFLECT), 0, last);
  return select(inside, place, padding == ZEROS);
}

fn gainOf(view: View, slice: i32) -> vec4f {
  return select(vec4f(arena[max(view.gain, 0) + slice]), vec4f(1), view.gain < 0);
}

// Keeps the lanes that hold channels. The others must be finite, as weights of 0 meet them.
fn ownLanes(view: View, slice: i32, value: vec4f) -> vec4f {
  return select(vec4f(), value, 4 * slice + LANES < vec4i(view.channels));
}

// A later clamp would hide a NaN, so each value is checked as it is stored. Compilers may assume that floats are
// finite, so this compares bits, in which a NaN is beyond any limit.
fn reportBeyond(limit: f32, value: vec4f) {
  if (any((bitcast<vec4u>(value) & vec4u(0x7FFFFFFF)) > vec4u(bitcast<u32>(limit)))) {
    download[STATUS] = 1;
  }
}

fn writeAt(place: vec4i, value: vec4f) {
  if (place.y < call.result.size.y) {
    arena[address(call.result, place)] = narrow(ownLanes(call.result, place.z, value));
  }
}
