// Every filter and linear layer. A thread keeps the sums of ROWS pixels below each other by SLICES slices in
// registers. The threads of a workgroup lie side by side, so their reads join up, and they all want the same weights.

override TAPS: i32 = 3;
override STRIDE: i32 = 1;
override PADDING: i32 = PADDING_ZEROS;
override ROWS: i32 = 4;    // 4 or 8
override SLICES: i32 = 4;  // 1 to 4

// A vector for each row. It is no array, because an index that a compiler cannot resolve puts one in memory.
struct Rows {
  upper: mat4x4f,
  lower: mat4x4f,
}

// Drops the top row, and puts `next` at the bottom.
fn slide(rows: Rows, next: vec4f) -> Rows {
  if (ROWS == 4) {
    return Rows(mat4x4f(rows.upper[1], rows.upper[2], rows.upper[3], next), rows.lower);
  }
  return Rows(
    mat4x4f(rows.upper[1], rows.upper[2], rows.upper[3], rows.lower[0]),
    mat4x4f(rows.lower[1], rows.lower[2], rows.lower[3], next),
  );
}

// Written out, so that it becomes 16 multiply-adds and nothing else.
fn addPixel(sum: vec4f, weights: mat4x4f, pixel: vec4f) -> vec4f {
  return sum + weights[0] * pixel.x + weights[1] * pixel.y + weights[2] * pixel.z + weights[3] * pixel.w;
}

fn addFour(sums: mat4x4f, weights: mat4x4f, pixels: mat4x4f) -> mat4x4f {
  return mat4x4f(
    addPixel(sums[0], weights, pixels[0]),
    addPixel(sums[1], weights, pixels[1]),
    addPixel(sums[2], weights, pixels[2]),
    addPixel(sums[3], weights, pixels[3]),
  );
}

fn addRows(sums: Rows, matrix: i32, pixels: Rows) -> Rows {
  let weights = matrices[matrix];
  if (ROWS == 4) {
    return Rows(addFour(sums.upper, weights, pixels.upper), sums.lower);
  }
  return Rows(addFour(sums.upper, weights, pixels.upper), addFour(sums.lower, weights, pixels.lower));
}

// One column of one slice of the input.
struct Column {
  start: i32,
  step: i32,
  height: u32,  // 0 beside the input
  channelScale: vec4f,
}

// WebGPU keeps a read outside the input harmless.
fn pixelAt(column: Column, row: i32) -> vec4f {
  let y = standIn(row, call.first.size.y, PADDING);
  let pixel = select(vec4f(), vec4f(arena[column.start + y * column.step]), u32(y) < column.height);
  // The schedule gives a channel scale only to filters that read a pixel about once.
  if (TAPS == 1 || STRIDE > 1) {
    return pixel * column.channelScale;
  }
  return pixel;
}

fn fourFrom(column: Column, y: i32) -> mat4x4f {
  return mat4x4f(
    pixelAt(column, y),
    pixelAt(column, y + STRIDE),
    pixelAt(column, y + 2 * STRIDE),
    pixelAt(column, y + 3 * STRIDE),
  );
}

fn rowsFrom(column: Column, y: i32) -> Rows {
  if (ROWS == 4) {
    return Rows(fourFrom(column, y), mat4x4f());
  }
  return Rows(fourFrom(column, y), fourFrom(column, y + 4 * STRIDE));
}

// Adds the bias and all that is fused, and stores each sum where the spreading puts it.
fn finish(sums: Rows, first: vec4i) {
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
    var sum = rest.upper[0] + bias;
    rest = slide(rest, vec4f());
    if (call.mode == ENDING_GELU) {
      sum = gelu(sum);
    } else if (call.mode == ENDING_LEAKY) {
      sum = leaky(sum, slopes);
    } else if (call.mode > ENDING_LEAKY) {
      let residual = readAt(call.second, place) * scale;
      sum = select(leaky(sum, slopes) + residual, leaky(sum + residual, slopes), call.mode == ENDING_RESIDUAL_THEN_LEAKY);
    }
    if (place.y >= 0) {
      writeAt(place, sum);
    }
  }
}

@compute @workgroup_size(THREADS)
fn convolve(thread: Thread) {
  let first = placeOf(thread) * vec4i(1, ROWS, SLICES, 1);
  let input = call.first;
  let corner = first.xy * STRIDE + input.origin;
  var matrix = call.weights / 4 + first.z;
  var sums0: Rows;
  var sums1: Rows;
  var sums2: Rows;
  var sums3: Rows;
  var part = call.parts[0];
  var partIndex = 0;
  for (var slice = 0; ; slice++) {
    if (slice == part.slices) {
      partIndex++;
      if (partIndex == call.partCount) { break; }
      part = call.parts[partIndex];
      slice = 0;
    }
    let plane = part.offset + (first.w * part.slices + slice) * part.sliceStride;
    let scale = channelScaleOf(input, slice);
    for (var x = 0; x < TAPS; x++) {
      let across = standIn(corner.x + x, input.size.x, PADDING);
      let height = select(0, input.size.y, u32(across) < u32(input.size.x));
      let column = Column(plane + across, part.rowStride, u32(height), scale);
      var pixels = rowsFrom(column, corner.y);
      for (var y = 1; ; y++) {
        sums0 = addRows(sums0, matrix, pixels);
        if (SLICES > 1) { sums1 = addRows(sums1, matrix + 1, pixels); }
        if (SLICES > 2) { sums2 = addRows(sums2, matrix + 2, pixels); }
        if (SLICES > 3) { sums3 = addRows(sums3, matrix + 3, pixels); }
        matrix += call.slices;
        if (y >= TAPS) { break; }
        // At a stride of 1, the next tap wants the same pixels but one.
        if (STRIDE == 1) {
          pixels = slide(pixels, pixelAt(column, corner.y + y + ROWS - 1));
        } else {
          pixels = rowsFrom(column, corner.y + y);
        }
      }
    }
  }
  for (var slice = first.z; slice < min(first.z + SLICES, call.slices); slice++) {
    finish(sums0, vec4i(first.xy, slice, first.w));
    if (SLICES > 1) { sums0 = sums1; }
    if (SLICES > 2) { sums1 = sums2; }
    if (SLICES > 3) { sums2 = sums3; }
  }
}
