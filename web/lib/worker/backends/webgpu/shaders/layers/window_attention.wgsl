// Attention within windows, for one head. A thread has one token. It puts that token's key, and later its value, into
// workgroup memory slice by slice, where the window's other threads read them.

const SIDE = 6;
const TOKENS = SIDE * SIDE;
// Their 180 threads fill three waves of 64, or six of 32, to 94%.
const WINDOWS = 5;
const ABSENT = -1e30;

// Two halves, so that one barrier a slice is enough: a half is filled while the other may still be read. It is nested,
// because each index that is no constant is clamped when it is used.
var<workgroup> tokenSlices: array<array<vec4f, TOKENS>, 2 * WINDOWS>;

// A number for each of 12 tokens. Three of these are no array, because an index that a compiler cannot resolve puts one in memory.
alias Dozen = mat3x4f;

// `at` is a window's place in `tokenSlices`, and the first token.
fn fourTokens(at: vec2i, skipped: i32) -> mat4x4f {
  let tokens = &tokenSlices[at.x];
  let first = at.y + skipped;
  return mat4x4f((*tokens)[first], (*tokens)[first + 1], (*tokens)[first + 2], (*tokens)[first + 3]);
}

// Written out, so that it becomes 16 multiply-adds and nothing else.
fn addWeighted(sum: vec4f, vectors: mat4x4f, weights: vec4f) -> vec4f {
  return sum + vectors[0] * weights.x + vectors[1] * weights.y + vectors[2] * weights.z + vectors[3] * weights.w;
}

fn addScores(scores: Dozen, query: vec4f, at: vec2i) -> Dozen {
  return Dozen(
    addWeighted(scores[0], transpose(fourTokens(at, 0)), query),
    addWeighted(scores[1], transpose(fourTokens(at, 4)), query),
    addWeighted(scores[2], transpose(fourTokens(at, 8)), query),
  );
}

fn addValues(sum: vec4f, weights: Dozen, at: vec2i) -> vec4f {
  let first = addWeighted(sum, fourTokens(at, 0), weights[0]);
  return addWeighted(addWeighted(first, fourTokens(at, 4), weights[1]), fourTokens(at, 8), weights[2]);
}

// The bias of four tokens. Those outside the map are read from the nearest pixel, and this leaves them no weight.
fn biasOrAbsent(corner: vec2i, bias: i32, four: i32) -> vec4f {
  let tokens = 4 * four + LANES;
  let size = vec2u(call.first.size);
  let arePresent = (vec4u(corner.x + tokens % SIDE) < vec4u(size.x)) & (vec4u(corner.y + tokens / SIDE) < vec4u(size.y));
  return select(vec4f(ABSENT), numbers[bias + four], arePresent);
}

fn firstScores(corner: vec2i, bias: i32, four: i32) -> Dozen {
  return Dozen(biasOrAbsent(corner, bias, four), biasOrAbsent(corner, bias, four + 1), biasOrAbsent(corner, bias, four + 2));
}

fn peaksOf(scores: Dozen) -> vec4f {
  return max(max(scores[0], scores[1]), scores[2]);
}

// `max` would hide a NaN.
fn boundedExp(x: vec4f) -> vec4f {
  return exp(select(x, vec4f(-80), x < vec4f(-80)));
}

fn weightsOf(scores: Dozen, peak: f32) -> Dozen {
  return Dozen(boundedExp(scores[0] - peak), boundedExp(scores[1] - peak), boundedExp(scores[2] - peak));
}

@compute @workgroup_size(WINDOWS * TOKENS)
fn windowAttention(thread: Thread) {
  let head = i32(thread.group.x);
  let image = i32(thread.group.z);
  let own = i32(thread.index);
  let token = own % TOKENS;
  let window = i32(thread.group.y) * WINDOWS + own / TOKENS;
  let corner = vec2i(window % call.extent.x, window / call.extent.x) * SIDE - call.shift;
  let pixel = corner + vec2i(token % SIDE, token / SIDE);
  let start = address(call.first, vec4i(clamp(pixel, vec2i(), call.first.size - 1), 0, image));
  let sliceStride = call.first.strides.z;
  // Queries, keys and values each have so many slices.
  let third = slicesOf(call.result);
  let depth = third / call.slices;

  let bias = call.bias + (head * TOKENS + token) * TOKENS / 4;
  var first = firstScores(corner, bias, 0);
  var second = firstScores(corner, bias, 3);
  var last = firstScores(corner, bias, 6);
  var slot = own / TOKENS;
  for (var step = 0; step < depth; step++) {
    let slice = head * depth + step;
    tokenSlices[slot][token] = vec4f(arena[start + (third + slice) * sliceStride]);
    let query = vec4f(arena[start + slice * sliceStride]) * call.low;
    workgroupBarrier();
    first = addScores(first, query, vec2i(slot, 0));
    second = addScores(second, query, vec2i(slot, 12));
    last = addScores(last, query, vec2i(slot, 24));
    slot = 2 * WINDOWS - 1 - slot;
  }

  let peaks = max(max(peaksOf(first), peaksOf(second)), peaksOf(last));
  let peak = max(max(peaks.x, peaks.y), max(peaks.z, peaks.w));
  first = weightsOf(first, peak);
  second = weightsOf(second, peak);
  last = weightsOf(last, peak);
  let share = 1 / dot((first + second + last) * vec3f(1), vec4f(1));

  for (var step = 0; step < depth; step++) {
    let slice = head * depth + step;
    tokenSlices[slot][token] = vec4f(arena[start + (2 * third + slice) * sliceStride]);
    workgroupBarrier();
    let sum = addValues(addValues(addValues(vec4f(), first, vec2i(slot, 0)), second, vec2i(slot, 12)), last, vec2i(slot, 24));
    if (all(vec2u(pixel) < vec2u(call.result.size))) {
      writeAt(vec4i(pixel, slice, image), sum * share);
    }
    slot = 2 * WINDOWS - 1 - slot;
  }
}
