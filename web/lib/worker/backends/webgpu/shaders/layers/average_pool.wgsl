@compute @workgroup_size(THREADS)
fn averagePool(thread: Thread) {
  let place = placeOf(thread);
  let factor = call.stride;
  var sum = vec4f();
  for (var tap = 0; tap < factor * factor; tap++) {
    sum += readAt(call.first, vec4i(place.xy * factor + vec2i(tap % factor, tap / factor), place.zw));
  }
  writeAt(place, sum / f32(factor * factor));
}
