// What the kernels for filters and linear layers share. A thread keeps the sums of ROWS pixels below each other by
// SLICES slices in registers.

override TAPS: i32 = 3;
override STRIDE: i32 = 1;
override PADDING: i32 = PADDING_ZEROS;
override IS_PADDED = true;  // false where no tap falls outside the input
override SCALES = false;    // whether the input has a factor for each channel
override ROWS: i32 = 4;     // 4 or 8
override SLICES: i32 = 4;   // 1 to 4
// The product in Winograd's domain: weights and input are in the scratch, and each image has weights of its own.
override IN_SCRATCH = false;

alias Vector = vec4<Factor>;
alias Matrix = mat4x4<Factor>;

// These have a vector for each row. They are no arrays, because an index that a compiler cannot resolve puts one in memory.
struct Rows {
  upper: Matrix,
  lower: Matrix,
}

struct Sums {
  upper: mat4x4f,
  lower: mat4x4f,
}

// For each of a thread's slices: the running sums, and with float16 the totals that they are added into.
var<private> running0: Rows;
var<private> running1: Rows;
var<private> running2: Rows;
var<private> running3: Rows;
var<private> totals0: Sums;
var<private> totals1: Sums;
var<private> totals2: Sums;
var<private> totals3: Sums;

// Written out, so that it becomes 16 multiply-adds and nothing else.
fn addPixel(sum: Vector, weights: Matrix, pixel: Vector) -> Vector {
  return sum + weights[0] * pixel.x + weights[1] * pixel.y + weights[2] * pixel.z + weights[3] * pixel.w;
}

fn addFour(sums: Matrix, weights: Matrix, pixels: Matrix) -> Matrix {
  return Matrix(
    addPixel(sums[0], weights, pixels[0]),
    addPixel(sums[1], weights, pixels[1]),
    addPixel(sums[2], weights, pixels[2]),
    addPixel(sums[3], weights, pixels[3]),
  );
}

fn addRows(sums: Rows, weights: Matrix, pixels: Rows) -> Rows {
  var rows = Rows(addFour(sums.upper, weights, pixels.upper), sums.lower);
  if (ROWS > 4) { rows.lower = addFour(sums.lower, weights, pixels.lower); }
  return rows;
}

fn widened(totals: Sums, running: Rows) -> Sums {
  if (HAS_SHORT_SUMS) {
    return Sums(totals.upper + mat4x4f(running.upper), totals.lower + mat4x4f(running.lower));
  }
  return Sums(mat4x4f(running.upper), mat4x4f(running.lower));
}

// Ends a short sum, or in float32 the only one.
fn endSum() {
  totals0 = widened(totals0, running0);
  totals1 = widened(totals1, running1);
  totals2 = widened(totals2, running2);
  totals3 = widened(totals3, running3);
  running0 = Rows();
  running1 = Rows();
  running2 = Rows();
  running3 = Rows();
}

// The first matrix of weights for a slice of the result.
fn matrixFor(slice: i32, image: i32) -> i32 {
  return slice + select(firstMatrix(), image * call.parts[0].slices * call.slices, IN_SCRATCH);
}

// Threads past the last slice read past the weights. Other numbers follow those, and the sums are dropped.
fn weightVector(matrix: i32, input: i32) -> Vector {
  if (IN_SCRATCH) {
    return Vector(scratchIn[4 * matrix + input]);
  }
  return weightVectors[4 * matrix + input];
}

// One column of one slice of the input, from the row `top` down.
struct Column {
  top: i32,
  start: i32,  // the index of that row
  step: i32,
  height: u32,  // 0 beside the input
  channelScale: vec4f,
}

// `top` is (x, y, slice, image).
fn columnAt(part: Part, top: vec4i) -> Column {
  let size = call.first.size;
  let x = standIn(top.x, size.x, PADDING);
  let start = part.offset + (top.w * part.slices + top.z) * part.sliceStride + top.y * part.rowStride + x;
  var column = Column(top.y, start, part.rowStride, u32(select(0, size.y, u32(x) < u32(size.x))), vec4f(1));
  if (SCALES) {
    column.channelScale = channelScaleOf(call.first, top.z);
  }
  return column;
}

// WGSL lets a read outside a buffer end the thread. So padding with zeros reads the arena's last vector, which is never
// written, and rows below the input, whose sums are dropped, read no further than that.
fn pixelAt(column: Column, row: i32) -> Vector {
  var index = u32(column.start + row * column.step);
  if (IN_SCRATCH) {
    return Vector(scratchIn[min(index, arrayLength(&scratchIn) - 1)]);
  }
  let zero = arrayLength(&arena) - 1;
  if (!IS_PADDED) {
    index = min(index, zero);
  } else if (PADDING == PADDING_ZEROS) {
    index = select(zero, index, u32(column.top + row) < column.height);
  } else {
    index = u32(column.start + (standIn(column.top + row, call.first.size.y, PADDING) - column.top) * column.step);
  }
  if (SCALES) {
    return Vector(vec4f(arena[index]) * column.channelScale);
  }
  return Vector(arena[index]);
}

// Adds the bias and all that is fused, and stores each sum where the spreading puts it.
fn finish(sums: Sums, first: vec4i) {
  let slice = first.z % slicesOf(call.result);
  let group = first.z / slicesOf(call.result);
  let start = first.xy * call.spread + vec2i(group % call.spread, group / call.spread) - call.shift;
  if (start.x < 0 || start.x >= call.result.size.x) {
    return;
  }
  let bias = numbers[call.bias + first.z];
  let slopes = numbers[call.slopes + slice];
  let scale = channelScaleOf(call.second, slice);
  var rest = sums;
  for (var row = 0; row < ROWS; row++) {
    let place = vec4i(start.x, start.y + row * call.spread, slice, first.w);
    var sum = rest.upper[0];
    rest.upper = mat4x4f(rest.upper[1], rest.upper[2], rest.upper[3], rest.lower[0]);
    if (ROWS > 4) {
      rest.lower = mat4x4f(rest.lower[1], rest.lower[2], rest.lower[3], vec4f());
    }
    if (u32(place.y) >= u32(call.result.size.y)) {
      continue;
    }
    if (IN_SCRATCH) {
      scratchOut[address(call.result, place)] = sum;
      continue;
    }
    sum += bias;
    if (call.mode == ENDING_GELU) {
      sum = gelu(sum);
    } else if (call.mode == ENDING_LEAKY) {
      sum = leaky(sum, slopes);
    } else if (call.mode > ENDING_LEAKY) {
      let residual = readAt(call.second, place) * scale;
      sum = select(leaky(sum, slopes) + residual, leaky(sum + residual, slopes), call.mode == ENDING_RESIDUAL_THEN_LEAKY);
    }
    writeAt(place, sum);
  }
}

fn finishSlices(first: vec4i) {
  for (var slice = first.z; slice < min(first.z + SLICES, call.slices); slice++) {
    finish(totals0, vec4i(first.xy, slice, first.w));
    if (SLICES > 1) { totals0 = totals1; }
    if (SLICES > 2) { totals1 = totals2; }
    if (SLICES > 3) { totals2 = totals3; }
  }
}
