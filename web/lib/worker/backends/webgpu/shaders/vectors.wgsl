// The kernels in which a thread makes one vector.

@compute @workgroup_size(THREADS)
fn constant(thread: Thread) {
  let place = placeOf(thread);
  writeAt(place, numbers[call.weights + place.z]);
}

// In the order of Activation::Kind.
fn activated(x: vec4f, slice: i32) -> vec4f {
  switch (call.mode) {
    case 0: { return leaky(x, numbers[call.slopes + slice]); }
    case 1: { return sigmoid(x); }
    case 2: { return x * sigmoid(x); }
    case 3: { return 2 * sigmoid(2 * x) - 1; }
    case 4: { return clamp(x, vec4f(call.low), vec4f(call.high)); }
    case 5: { return erf(x); }
    default: { return gelu(x); }
  }
}

@compute @workgroup_size(THREADS)
fn activate(thread: Thread) {
  let place = placeOf(thread);
  writeAt(place, activated(readAt(call.first, place), place.z));
}

// One channel stands for all.
fn broadcast(view: View, place: vec4i) -> vec4f {
  if (view.channels == 1) {
    return readAt(view, vec4i(place.xy, 0, place.w)).xxxx;
  }
  return readAt(view, place);
}

// In the order of Binary::Kind.
fn combined(left: vec4f, right: vec4f) -> vec4f {
  switch (call.mode) {
    case 0: { return left + right; }
    case 1: { return left - right; }
    case 2: { return left * right; }
    default: { return left / right; }
  }
}

@compute @workgroup_size(THREADS)
fn combine(thread: Thread) {
  let place = placeOf(thread);
  writeAt(place, combined(broadcast(call.first, place), broadcast(call.second, place)));
}

fn channelAt(pixel: vec2i, channel: i32, image: i32) -> f32 {
  return readAt(call.first, vec4i(pixel, channel / 4, image))[channel % 4];
}

// The result's first lanes may belong to the input before this one.
@compute @workgroup_size(THREADS)
fn append(thread: Thread) {
  let place = placeOf(thread);
  var value = readAt(call.result, place);
  for (var lane = 0; lane < 4; lane++) {
    let channel = 4 * place.z + lane - (call.result.channels - call.first.channels);
    if (channel >= 0) {
      value[lane] = channelAt(place.xy, channel, place.w);
    }
  }
  writeAt(place, value);
}

@compute @workgroup_size(THREADS)
fn shuffle(thread: Thread) {
  let place = placeOf(thread);
  let factor = call.spread;
  let phase = place.xy % factor;
  var value: vec4f;
  for (var lane = 0; lane < 4; lane++) {
    value[lane] = channelAt(place.xy / factor, ((4 * place.z + lane) * factor + phase.y) * factor + phase.x, place.w);
  }
  writeAt(place, value);
}

@compute @workgroup_size(THREADS)
fn unshuffle(thread: Thread) {
  let place = placeOf(thread);
  let factor = call.stride;
  var value: vec4f;
  for (var lane = 0; lane < 4; lane++) {
    let channel = 4 * place.z + lane;
    let phase = vec2i(channel, channel / factor) % factor;
    value[lane] = channelAt(place.xy * factor + phase, channel / (factor * factor), place.w);
  }
  writeAt(place, value);
}

fn tapWeight(phase: i32, tap: i32) -> f32 {
  let index = phase * call.taps + tap;
  return numbers[call.weights + index / 4][index % 4];
}

// Resizing and pooling: a separable filter on each channel, with clamped borders.
@compute @workgroup_size(THREADS)
fn resample(thread: Thread) {
  let place = placeOf(thread);
  let phase = (place.xy + call.shift) % call.spread;
  let corner = (place.xy + call.shift) / call.spread * call.stride + call.first.origin;
  var sum = vec4f();
  for (var y = 0; y < call.taps; y++) {
    for (var x = 0; x < call.taps; x++) {
      let pixel = clamp(corner + vec2i(x, y), vec2i(), call.first.size - 1);
      sum += readAt(call.first, vec4i(pixel, place.zw)) * (tapWeight(phase.x, x) * tapWeight(phase.y, y));
    }
  }
  writeAt(place, sum);
}

// `mode` is its padding. The bias follows the taps' weights.
@compute @workgroup_size(THREADS)
fn depthwise(thread: Thread) {
  let place = placeOf(thread);
  let size = call.first.size;
  let corner = place.xy * call.stride + call.first.origin;
  let taps = call.taps * call.taps;
  var sum = numbers[call.weights + taps * call.slices + place.z];
  for (var tap = 0; tap < taps; tap++) {
    let x = standIn(corner.x + tap % call.taps, size.x, call.mode);
    let y = standIn(corner.y + tap / call.taps, size.y, call.mode);
    if (all(vec2u(vec2i(x, y)) < vec2u(size))) {
      sum += readAt(call.first, vec4i(x, y, place.zw)) * numbers[call.weights + tap * call.slices + place.z];
    }
  }
  writeAt(place, sum);
}
