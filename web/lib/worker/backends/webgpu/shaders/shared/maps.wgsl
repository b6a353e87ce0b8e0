// What all kernels share. Maps are stored as `Stored`, and arithmetic is float32, except for products in `Factor`.
// The build writes `Call`, `View` and the operators' enumerations from their C++, in wasm/gpu/call.h.

@group(0) @binding(0) var<uniform> call: Call;
@group(0) @binding(1) var<storage, read> upload: array<f32>;
@group(0) @binding(2) var<storage, read_write> download: array<u32>;
@group(0) @binding(3) var<storage, read_write> arena: array<Stored>;
@group(0) @binding(4) var<storage, read_write> strips: array<Stored>;
// One buffer, seen in two ways.
@group(1) @binding(0) var<storage, read> numbers: array<vec4f>;
@group(1) @binding(1) var<storage, read> weightVectors: array<vec4<Factor>>;
// Two buffers, which change places for Winograd's product. Weights are cheapest to read from one that cannot be written.
@group(2) @binding(0) var<storage, read> scratchIn: array<vec4f>;
@group(2) @binding(1) var<storage, read_write> scratchOut: array<vec4f>;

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

// For an operator whose window is the whole map: where a place of the result's view lies in the whole result.
fn pixelInWholeMap(place: vec4i) -> vec2i {
  return place.xy + call.first.origin + call.taps / 2;
}

fn slicesOf(view: View) -> i32 {
  return (view.channels + 3) / 4;
}

fn address(view: View, place: vec4i) -> i32 {
  return view.offset + dot(view.strides, place);
}

// Threads below the extent read too, and WGSL lets a read outside a buffer end the thread.
fn readAt(view: View, place: vec4i) -> vec4f {
  return vec4f(arena[min(u32(address(view, place)), arrayLength(&arena) - 1)]);
}

fn channelAt(pixel: vec2i, channel: i32, image: i32) -> f32 {
  return readAt(call.first, vec4i(pixel, channel / 4, image))[channel % 4];
}

// Where a place's four channels are among planes of floats.
fn planesAt(view: View, place: vec4i) -> vec4i {
  return address(view, place * vec4i(1, 1, 4, 1)) + LANES * view.strides.z;
}

fn readUpload(view: View, place: vec4i) -> vec4f {
  let at = min(vec4u(planesAt(view, place)), vec4u(arrayLength(&upload) - 1));
  return vec4f(upload[at.x], upload[at.y], upload[at.z], upload[at.w]);
}

// The coordinate that padding reads for one that may lie outside the map. With zeros it is returned unchanged.
fn standIn(place: i32, length: i32, padding: i32) -> i32 {
  let last = length - 1;
  let inside = clamp(select(place, last - abs(last - abs(place)), padding == PADDING_REFLECT), 0, last);
  return select(inside, place, padding == PADDING_ZEROS);
}

fn channelScaleOf(view: View, slice: i32) -> vec4f {
  return select(vec4f(arena[max(view.channelScale, 0) + slice]), vec4f(1), view.channelScale < 0);
}

// Clears the lanes past a map's last channel. They are multiplied by weights of 0, which would not cancel a NaN.
fn ownLanes(view: View, slice: i32, value: vec4f) -> vec4f {
  return select(vec4f(), value, 4 * slice + LANES < vec4i(view.channels));
}

// A later clamp would hide a NaN, so each value is checked as it is stored. Compilers may assume that floats are
// finite, so this compares bits, in which a NaN is beyond any limit.
fn reportOverflow(value: vec4f) {
  if (any((bitcast<vec4u>(value) & vec4u(0x7FFFFFFF)) > vec4u(bitcast<u32>(call.largestValue)))) {
    download[STATUS] = 1;
  }
}

fn writeAt(place: vec4i, value: vec4f) {
  if (place.y < call.result.size.y) {
    let own = ownLanes(call.result, place.z, value);
    reportOverflow(own);
    arena[address(call.result, place)] = narrow(own);
  }
}
