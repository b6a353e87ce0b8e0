// The transforms of Winograd's F(4×4, 3×3), with the points 0, ±1, ±2 and infinity. A cell of 4×4 pixels becomes 36
// values, each in an image of its own in `call.cells`. `convolve` multiplies each image by its own weights.

struct Six {
  a: vec4f,
  b: vec4f,
  c: vec4f,
  d: vec4f,
  e: vec4f,
  f: vec4f,
}

// `first` is a place in `call.cells`. The six go into that image and the next five.
fn storeSix(first: vec4i, values: Six) {
  let at = address(call.cells, first);
  let step = call.cells.strides.w;
  scratchOut[at] = values.a;
  scratchOut[at + step] = values.b;
  scratchOut[at + 2 * step] = values.c;
  scratchOut[at + 3 * step] = values.d;
  scratchOut[at + 4 * step] = values.e;
  scratchOut[at + 5 * step] = values.f;
}

// G times three taps.
fn transformTaps(first: vec4f, middle: vec4f, last: vec4f) -> Six {
  let near = (first + last) / -6;
  let far = first / 24 + last / 6;
  return Six(first / 4, near - middle / 6, near + middle / 6, far + middle / 12, far - middle / 12, last);
}

fn transformTapColumn(at: i32) -> Six {
  return transformTaps(numbers[at], numbers[at + call.extent.x], numbers[at + 2 * call.extent.x]);
}

// A thread has one input channel's weights for one slice of the result. They are made anew for each dispatch, which costs
// as much as a few cells, and spares the device a copy of the weights that is four times as large.
@compute @workgroup_size(THREADS)
fn winogradWeights(thread: Thread) {
  let place = placeOf(thread);
  if (place.y >= call.extent.y) {
    return;
  }
  let at = call.weights + 9 * place.y * call.extent.x + place.x;
  let left = transformTapColumn(at);
  let middle = transformTapColumn(at + 3 * call.extent.x);
  let right = transformTapColumn(at + 6 * call.extent.x);
  storeSix(vec4i(place.xy, 0, 0), transformTaps(left.a, middle.a, right.a));
  storeSix(vec4i(place.xy, 0, 6), transformTaps(left.b, middle.b, right.b));
  storeSix(vec4i(place.xy, 0, 12), transformTaps(left.c, middle.c, right.c));
  storeSix(vec4i(place.xy, 0, 18), transformTaps(left.d, middle.d, right.d));
  storeSix(vec4i(place.xy, 0, 24), transformTaps(left.e, middle.e, right.e));
  storeSix(vec4i(place.xy, 0, 30), transformTaps(left.f, middle.f, right.f));
}

// The first or the last three rows of Bᵀ times six pixels. Either needs only five: a to e, or b to f.
fn transformFive(a: vec4f, b: vec4f, c: vec4f, d: vec4f, e: vec4f, isLast: bool) -> mat3x4f {
  let end = 4 * a - 5 * c + e;
  if (isLast) {
    return mat3x4f(d - b + 2 * (c - a), d - b - 2 * (c - a), end);
  }
  return mat3x4f(end, e - 4 * c + (d - 4 * b), e - 4 * c - (d - 4 * b));
}

fn transformPixels(a: vec4f, b: vec4f, c: vec4f, d: vec4f, e: vec4f, f: vec4f) -> Six {
  let first = transformFive(a, b, c, d, e, false);
  let last = transformFive(b, c, d, e, f, true);
  return Six(first[0], first[1], first[2], last[0], last[1], last[2]);
}

// `corner` is (x, y, slice, image).
fn transformPixelColumn(part: Part, corner: vec4i, x: i32, isLast: bool) -> mat3x4f {
  let column = columnAt(part, corner + vec4i(x, i32(isLast), 0, 0));
  return transformFive(
    vec4f(pixelAt(column, 0)),
    vec4f(pixelAt(column, 1)),
    vec4f(pixelAt(column, 2)),
    vec4f(pixelAt(column, 3)),
    vec4f(pixelAt(column, 4)),
    isLast,
  );
}

// Cells are numbered through all images of the input.
fn cellAt(place: vec4i) -> i32 {
  return (place.w * call.extent.y + place.y) * call.extent.x + place.x;
}

// A thread makes half of a cell's values for one slice, as all 36 would take 144 registers.
@compute @workgroup_size(THREADS)
fn winogradInput(thread: Thread) {
  let place = placeOf(thread);
  if (place.y >= call.extent.y) {
    return;
  }
  let isLast = place.z % 2 == 1;
  var corner = vec4i(4 * place.xy + call.first.origin, place.z / 2, place.w);
  var part = call.parts[0];
  for (var index = 1; index < call.partCount && corner.z >= part.slices; index++) {
    corner.z -= part.slices;
    part = call.parts[index];
  }
  let a = transformPixelColumn(part, corner, 0, isLast);
  let b = transformPixelColumn(part, corner, 1, isLast);
  let c = transformPixelColumn(part, corner, 2, isLast);
  let d = transformPixelColumn(part, corner, 3, isLast);
  let e = transformPixelColumn(part, corner, 4, isLast);
  let f = transformPixelColumn(part, corner, 5, isLast);
  let first = vec4i(cellAt(place), 0, place.z / 2, 18 * i32(isLast));
  storeSix(first, transformPixels(a[0], b[0], c[0], d[0], e[0], f[0]));
  storeSix(first + vec4i(0, 0, 0, 6), transformPixels(a[1], b[1], c[1], d[1], e[1], f[1]));
  storeSix(first + vec4i(0, 0, 0, 12), transformPixels(a[2], b[2], c[2], d[2], e[2], f[2]));
}

// Aᵀ times one column of a cell's products.
fn transformProductColumn(first: i32, x: i32) -> mat4x4f {
  let at = first + x * call.cells.strides.w;
  let step = 6 * call.cells.strides.w;
  let b = scratchIn[at + step];
  let c = scratchIn[at + 2 * step];
  let d = scratchIn[at + 3 * step];
  let e = scratchIn[at + 4 * step];
  return mat4x4f(
    scratchIn[at] + (b + c) + (d + e),
    b - c + 2 * (d - e),
    b + c + 4 * (d + e),
    b - c + 8 * (d - e) + scratchIn[at + 5 * step],
  );
}

// A thread makes the even or the odd columns of a cell for one slice. They need the sums or the differences of the same pairs.
@compute @workgroup_size(THREADS)
fn winogradOutput(thread: Thread) {
  let place = placeOf(thread);
  if (place.y >= call.extent.y) {
    return;
  }
  let isOdd = place.z % 2 == 1;
  let sign = select(1.0, -1.0, isOdd);
  let first = address(call.cells, vec4i(cellAt(place), 0, place.z / 2, 0));
  let near = transformProductColumn(first, 1) + sign * transformProductColumn(first, 2);
  let far = (transformProductColumn(first, 3) + sign * transformProductColumn(first, 4)) * select(1.0, 2.0, isOdd);
  var left = near + far;
  var right = near + 4.0 * far;
  if (isOdd) {
    right += transformProductColumn(first, 5);
  } else {
    left += transformProductColumn(first, 0);
  }
  for (var x = i32(isOdd); x < 4; x += 2) {
    finish(Sums(left, mat4x4f()), vec4i(4 * place.xy + vec2i(x, 0), place.z / 2, place.w));
    left = right;
  }
}
