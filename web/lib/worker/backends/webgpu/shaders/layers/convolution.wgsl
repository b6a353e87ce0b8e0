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
  var rows = Rows(fourFrom(column, y), Matrix());
  if (ROWS > 4) { rows.lower = fourFrom(column, y + 4 * STRIDE); }
  return rows;
}

// Where a thread reads one part of the input.
struct Source {
  part: Part,
  corner: vec4i,  // (x, y, 0, image)
  firstMatrix: i32,
}

// Adds one tap, and returns its pixels. `at` is (x, y, slice), and `above` has the pixels of the tap above, or is not used. At a
// stride of 1, only one pixel is new.
fn addTap(source: Source, at: vec3i, above: Rows, hasAbove: bool) -> Rows {
  let column = columnAt(source.part, source.corner + vec4i(at.x, 0, at.z, 0));
  var pixels: Rows;
  if (STRIDE == 1 && hasAbove) {
    pixels = slide(above, pixelAt(column, at.y + ROWS - 1));
  } else {
    pixels = rowsFrom(column, at.y);
  }
  let matrix = source.firstMatrix + ((at.z * TAPS + at.x) * TAPS + at.y) * call.slices;
  running0 = addRows(running0, weightsAt(matrix), pixels);
  if (SLICES > 1) { running1 = addRows(running1, weightsAt(matrix + 1), pixels); }
  if (SLICES > 2) { running2 = addRows(running2, weightsAt(matrix + 2), pixels); }
  if (SLICES > 3) { running3 = addRows(running3, weightsAt(matrix + 3), pixels); }
  return pixels;
}

// The threads of a workgroup lie side by side, so their reads join up, and they all want the same weights.
// `addPart` is in variants/products_*.wgsl. Drivers inline every call before they drop those that constants rule out, so
// each further call of `addTap` lengthens every compilation.
@compute @workgroup_size(THREADS)
fn convolve(thread: Thread) {
  chooseWeightLane();
  let first = placeOf(thread) * vec4i(1, ROWS, SLICES, 1);
  let corner = vec4i(first.xy * STRIDE + call.first.origin, 0, first.w);
  var matrix = matrixFor(first.z, first.w);
  for (var index = 0; index < call.partCount; index++) {
    let part = call.parts[index];
    // The count goes apart, because WGSL takes a whole struct to differ between threads if one member does.
    addPart(Source(part, corner, matrix), part.slices);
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
