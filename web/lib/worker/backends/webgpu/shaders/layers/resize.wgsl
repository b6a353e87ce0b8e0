fn tapWeight(phase: i32, tap: i32) -> f32 {
  let index = phase * call.taps + tap;
  return numbers[call.weights + index / 4][index % 4];
}

// A separable filter on each channel, with clamped borders.
@compute @workgroup_size(THREADS)
fn resize(thread: Thread) {
  let place = placeOf(thread);
  let phase = (place.xy + call.shift) % call.spread;
  let corner = (place.xy + call.shift) / call.spread * call.stride + call.first.origin;
  var sum = vec4f();
  for (var y = 0; y < call.taps; y++) {
    for (var x = 0; x < call.taps; x++) {
      let pixel = clamp(corner + vec2i(x, y), vec2i(), call.first.size - 1);
      sum += readAt(call.first, vec4i(pixel, place.zw)) * (tapWeight(phase.x, x) * tapWeight(phase.y, y));
    }
  }
  writeAt(place, sum);
}
