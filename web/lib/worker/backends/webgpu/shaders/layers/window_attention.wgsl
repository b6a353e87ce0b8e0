// Attention in one window for one head. A thread has one query, and all threads want the same keys and values.

const SIDE = 6;
const TOKENS = SIDE * SIDE;
const ABSENT = -1e30;

// One slice of four tokens in a row. An absent token is read from the nearest pixel, and gets no weight.
fn fourTokens(corner: vec2i, first: i32, slice: i32, image: i32) -> mat4x4f {
  let tokens = first + LANES;
  let x = clamp(corner.x + tokens % SIDE, vec4i(), vec4i(call.first.size.x - 1));
  let y = clamp(corner.y + tokens / SIDE, vec4i(), vec4i(call.first.size.y - 1));
  let at = address(call.first, vec4i(0, 0, slice, image)) + x + y * call.first.strides.y;
  return mat4x4f(vec4f(arena[at.x]), vec4f(arena[at.y]), vec4f(arena[at.z]), vec4f(arena[at.w]));
}

fn arePresent(corner: vec2i, first: i32) -> vec4<bool> {
  let tokens = first + LANES;
  let size = vec2u(call.first.size);
  return (vec4u(corner.x + tokens % SIDE) < vec4u(size.x)) & (vec4u(corner.y + tokens / SIDE) < vec4u(size.y));
}

@compute @workgroup_size(TOKENS)
fn windowAttention(thread: Thread) {
  let head = i32(thread.group.x);
  let window = i32(thread.group.y);
  let image = i32(thread.group.z);
  let token = i32(thread.index);
  let corner = vec2i(window % call.extent.x, window / call.extent.x) * SIDE - call.shift;
  let pixel = corner + vec2i(token % SIDE, token / SIDE);
  // Queries, keys and values each have so many slices.
  let third = slicesOf(call.result);
  let depth = third / call.slices;

  var scores: array<vec4f, TOKENS / 4>;
  for (var slice = head * depth; slice < (head + 1) * depth; slice++) {
    let query = readAt(call.first, vec4i(pixel, slice, image)) * call.low;
    for (var four = 0; four < TOKENS / 4; four++) {
      scores[four] += query * fourTokens(corner, 4 * four, third + slice, image);
    }
  }

  var peaks = vec4f(ABSENT);
  for (var four = 0; four < TOKENS / 4; four++) {
    let bias = numbers[call.bias + (head * TOKENS + token) * TOKENS / 4 + four];
    scores[four] = select(vec4f(ABSENT), scores[four] + bias, arePresent(corner, 4 * four));
    peaks = max(peaks, scores[four]);
  }
  let peak = max(max(peaks.x, peaks.y), max(peaks.z, peaks.w));
  var total = 0.0;
  for (var four = 0; four < TOKENS / 4; four++) {
    // `max` would hide a NaN.
    let below = scores[four] - peak;
    scores[four] = exp(select(below, vec4f(-80), below < vec4f(-80)));
    total += dot(scores[four], vec4f(1));
  }

  for (var slice = head * depth; slice < (head + 1) * depth; slice++) {
    var sum = vec4f();
    for (var four = 0; four < TOKENS / 4; four++) {
      sum += fourTokens(corner, 4 * four, 2 * third + slice, image) * scores[four];
    }
    if (all(vec2u(pixel) < vec2u(call.result.size))) {
      writeAt(vec4i(pixel, slice, image), sum / total);
    }
  }
}
