// Most GPUs do two of these multiply-adds in one instruction. Only short sums are made in this type.
alias Factor = f16;
const HAS_SHORT_SUMS = true;

fn firstMatrix() -> i32 {
  return call.halfWeights / 2;
}

// A part's taps are numbered down each column, then across, then slice by slice.
fn placeOfTap(tap: i32) -> vec3i {
  return vec3i(tap / TAPS % TAPS, tap % TAPS, tap / (TAPS * TAPS));
}

fn addTapFrom(source: Source, slice: i32, tap: i32, above: Rows) -> Rows {
  return addTap(source, placeOfTap(tap) + vec3i(0, 0, slice), above, tap % TAPS > 0);
}

// A short sum has 8 or 9 taps of four products. It is written out, because AMD's compiler unpacks the float16 pairs that a loop
// carries. Any taps that are left over are a sum each.
fn addPart(source: Source, partSlices: i32) {
  let slices = max(8 / (TAPS * TAPS), 1);
  var slice = 0;
  for (; TAPS <= 3 && slice + slices <= partSlices; slice += slices) {
    var pixels = addTapFrom(source, slice, 0, Rows());
    pixels = addTapFrom(source, slice, 1, pixels);
    pixels = addTapFrom(source, slice, 2, pixels);
    pixels = addTapFrom(source, slice, 3, pixels);
    pixels = addTapFrom(source, slice, 4, pixels);
    pixels = addTapFrom(source, slice, 5, pixels);
    pixels = addTapFrom(source, slice, 6, pixels);
    pixels = addTapFrom(source, slice, 7, pixels);
    if (TAPS == 3) { addTapFrom(source, slice, 8, pixels); }
    endSum();
  }
  for (var tap = slice * TAPS * TAPS; TAPS != 3 && tap < partSlices * TAPS * TAPS; tap++) {
    addTap(source, placeOfTap(tap), Rows(), false);
    endSum();
  }
}
