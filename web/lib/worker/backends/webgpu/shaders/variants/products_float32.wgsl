alias Factor = f32;
const HAS_SHORT_SUMS = false;

fn firstMatrix() -> i32 {
  return call.weights / 4;
}

// The usual taps are written out, because Tint and WebKit put a guard counter into loops.
fn addPart(source: Source, partSlices: i32) {
  for (var column = 0; column < partSlices * TAPS; column++) {
    let top = vec3i(column % TAPS, 0, column / TAPS);
    var pixels = addTap(source, top, Rows(), false);
    if (TAPS > 1) { pixels = addTap(source, top + vec3i(0, 1, 0), pixels, true); }
    for (var y = 2; y < TAPS; y++) {
      pixels = addTap(source, top + vec3i(0, y, 0), pixels, true);
    }
  }
}
