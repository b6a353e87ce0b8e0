// `call.mode` is the padding. The weights are [tap][slice], and the bias follows them.
@compute @workgroup_size(THREADS)
fn depthwiseConvolution(thread: Thread) {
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
