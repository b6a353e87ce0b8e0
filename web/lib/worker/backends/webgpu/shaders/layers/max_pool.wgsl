// `call.sides` is the kernel's, and `call.mode` the stride.
@compute @workgroup_size(THREADS)
fn maxPool(thread: Thread) {
  let place = placeOf(thread);
  var peak = vec4f(-3e38);
  for (var tap = 0; tap < call.sides.x * call.sides.y; tap++) {
    let pixel = pixelInWholeMap(place) * call.mode + vec2i(tap % call.sides.x, tap / call.sides.x);
    peak = max(peak, readAt(call.first, vec4i(min(pixel, call.first.size - 1), place.zw)));
  }
  writeAt(place, peak);
}
