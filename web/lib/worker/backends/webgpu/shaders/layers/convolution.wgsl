// Every filter and linear layer, in two ways between which a device's timings choose. shared/products.wgsl has the rest.

// Drops the top row, and puts `next` at the bottom.
fn slide(rows: Rows, next: Vector) -> Rows {
  if (ROWS == 4) {
    return Rows(Matrix(rows.upper[1], rows.upper[2], rows.upper[3], next), rows.lower);
  }
  return Rows(
    Matrix(rows.upper[1], rows.upper[2], rows.upper[3], rows.lower[0]),
    Matrix(rows.lower[1], rows.lower[2], rows.lower[3], next),
  );
}

fn fourFrom(column: Column, y: i32) -> Matrix {
  return Matrix(
    pixelAt(column, y),
    pixelAt(column, y + STRIDE),
    pixelAt(column, y + 2 * STRIDE),
    pixelAt(column, y + 3 * STRIDE),
  );
}

fn rowsFrom(column: Column, y: i32) -> Rows {
  if (ROWS == 4) {
    return Rows(fourFrom(column, y), Matrix());
  }
  return Rows(fourFrom(column, y), fourFrom(column, y + 4 * STRIDE));
}

// Adds one tap of a column, and returns its pixels. At a stride of 1 they are those of the tap above but one.
fn addTap(column: Column, tap: i32, above: Rows, firstMatrix: i32) -> Rows {
  var pixels: Rows;
  if (STRIDE == 1 && tap > 0) {
    pixels = slide(above, pixelAt(column, tap + ROWS - 1));
  } else {
    pixels = rowsFrom(column, tap);
  }
  let matrix = firstMatrix + tap * call.slices;
  running0 = addRows(running0, weightsAt(matrix), pixels);
  if (SLICES > 1) { running1 = addRows(running1, weightsAt(matrix + 1), pixels); }
  if (SLICES > 2) { running2 = addRows(running2, weightsAt(matrix + 2), pixels); }
  if (SLICES > 3) { running3 = addRows(running3, weightsAt(matrix + 3), pixels); }
  return pixels;
}

// The usual taps are written out, because Tint and WebKit put a guard counter into loops.
// `corner` is (x, y, 0, image), and `firstMatrix` is the part's.
fn addColumn(part: Part, corner: vec4i, firstMatrix: i32, slice: i32, x: i32) {
  let column = columnAt(part, corner + vec4i(x, 0, slice, 0));
  let matrix = firstMatrix + (slice * TAPS + x) * TAPS * call.slices;
  var pixels = addTap(column, 0, Rows(), matrix);
  if (TAPS > 1) { pixels = addTap(column, 1, pixels, matrix); }
  if (TAPS > 2) { pixels = addTap(column, 2, pixels, matrix); }
  for (var tap = 3; tap < TAPS; tap++) {
    pixels = addTap(column, tap, pixels, matrix);
  }
}

fn addSlice(part: Part, corner: vec4i, firstMatrix: i32, slice: i32) {
  addColumn(part, corner, firstMatrix, slice, 0);
  if (TAPS > 1) { addColumn(part, corner, firstMatrix, slice, 1); }
  if (TAPS > 2) { addColumn(part, corner, firstMatrix, slice, 2); }
}

// Sums 32 or 36 products at a time, for up to 3×3 taps, and returns how many slices that covered. Each sum is written out,
// because AMD's compiler unpacks the float16 pairs that a loop carries.
fn addShortSums(part: Part, corner: vec4i, firstMatrix: i32) -> i32 {
  let count = max(8 / (TAPS * TAPS), 1);
  var slice = 0;
  for (; slice + count <= part.slices; slice += count) {
    addSlice(part, corner, firstMatrix, slice);
    if (TAPS < 3) { addSlice(part, corner, firstMatrix, slice + 1); }
    if (TAPS == 1) {
      addSlice(part, corner, firstMatrix, slice + 2);
      addSlice(part, corner, firstMatrix, slice + 3);
      addSlice(part, corner, firstMatrix, slice + 4);
      addSlice(part, corner, firstMatrix, slice + 5);
      addSlice(part, corner, firstMatrix, slice + 6);
      addSlice(part, corner, firstMatrix, slice + 7);
    }
    endSum();
  }
  return slice;
}

// The threads of a workgroup lie side by side, so their reads join up, and they all want the same weights.
@compute @workgroup_size(THREADS)
fn convolve(thread: Thread) {
  chooseWeightLane();
  let first = placeOf(thread) * vec4i(1, ROWS, SLICES, 1);
  let corner = vec4i(first.xy * STRIDE + call.first.origin, 0, first.w);
  var matrix = matrixFor(first.z, first.w);
  for (var index = 0; index < call.partCount; index++) {
    let part = call.parts[index];
    var done = 0;
    if (HAS_SHORT_SUMS && TAPS <= 3) {
      done = addShortSums(part, corner, matrix);
    }
    if (!HAS_SHORT_SUMS || TAPS != 3) {
      for (var column = done * TAPS; column < part.slices * TAPS; column++) {
        addColumn(part, corner, matrix, column / TAPS, column % TAPS);
        if (HAS_SHORT_SUMS) { endSum(); }
      }
    }
    matrix += part.slices * TAPS * TAPS * call.slices;
  }
  if (!HAS_SHORT_SUMS) { endSum(); }
  finishSlices(first);
}

// In `convolveTiled`, a workgroup is four teams of 16 threads. All have the same pixels, and each its own slices.
const TEAM = 16;
// Each has two halves, so that one barrier a step is enough: a half is filled while the other may still be read. They are
// nested, because each index that is no constant is clamped when it is used.
var<workgroup> tilePixels: array<array<array<Vector, TEAM>, 4>, 2>;
var<workgroup> tileWeights: array<array<array<Vector, TEAM>, 4>, 2>;

fn tileMatrix(half: i32, team: i32, at: i32) -> Matrix {
  let weights = &tileWeights[half][team];
  return Matrix((*weights)[at], (*weights)[at + 1], (*weights)[at + 2], (*weights)[at + 3]);
}

// A matrix product that is tiled in workgroup memory, for GPUs on which reading the same weights in many threads is dear.
// For one tap of one slice, each thread loads one pixel and one vector of weights, and uses 4 and 16. ROWS is 4, and
// `Factor` float32.
@compute @workgroup_size(THREADS)
fn convolveTiled(thread: Thread) {
  let team = i32(thread.index / TEAM);
  let lane = i32(thread.index % TEAM);
  let place = i32(thread.group.y) * TEAM + lane;
  let firstSlice = (i32(thread.group.x) * 4 + team) * SLICES;
  let first = vec4i(place % call.extent.x, place / call.extent.x * 4, firstSlice, i32(thread.group.z));
  let corner = vec4i((first.xy + vec2i(0, team)) * STRIDE + call.first.origin, 0, first.w);
  var matrix = matrixFor(firstSlice, first.w) + lane / 4;
  var half = 0;
  for (var index = 0; index < call.partCount; index++) {
    let part = call.parts[index];
    for (var step = 0; step < part.slices * TAPS * TAPS; step++) {
      let column = columnAt(part, corner + vec4i(step / TAPS % TAPS, 0, step / (TAPS * TAPS), 0));
      tilePixels[half][team][lane] = pixelAt(column, step % TAPS);
      tileWeights[half][team][lane] = weightVector(matrix, lane % 4);
      workgroupBarrier();

      let rows = &tilePixels[half];
      let pixels = Matrix((*rows)[0][lane], (*rows)[1][lane], (*rows)[2][lane], (*rows)[3][lane]);
      running0.upper = addFour(running0.upper, tileMatrix(half, team, 0), pixels);
      if (SLICES > 1) { running1.upper = addFour(running1.upper, tileMatrix(half, team, 4), pixels); }
      if (SLICES > 2) { running2.upper = addFour(running2.upper, tileMatrix(half, team, 8), pixels); }
      if (SLICES > 3) { running3.upper = addFour(running3.upper, tileMatrix(half, team, 12), pixels); }
      matrix += call.slices;
      half = 1 - half;
    }
  }
  endSum();
  finishSlices(first);
}
