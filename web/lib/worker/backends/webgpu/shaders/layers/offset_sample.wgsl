fn offsetAt(pixel: vec2i, channel: i32, image: i32) -> f32 {
  return readAt(call.second, vec4i(pixel, channel / 4, image))[channel % 4];
}

fn clampedChannelAt(pixel: vec2i, channel: i32, image: i32) -> f32 {
  return channelAt(clamp(pixel, vec2i(), call.first.size - 1), channel, image);
}

// `call.mode` is the number of groups. A vector's channels may lie in several of them.
@compute @workgroup_size(THREADS)
fn offsetSample(thread: Thread) {
  let place = placeOf(thread);
  let reach = call.taps / 2;
  let phase = (place.xy + call.shift) % call.spread;
  let centre = (place.xy + call.shift) / call.spread + call.first.origin + reach;
  let area = call.spread * call.spread;
  var samples = vec4f();
  for (var lane = 0; lane < 4; lane++) {
    let channel = min(4 * place.z + lane, call.first.channels - 1);
    let index = channel / (call.first.channels / call.mode) * area + phase.y * call.spread + phase.x;
    let wanted = vec2f(offsetAt(centre, index, place.w), offsetAt(centre, index + call.mode * area, place.w));
    let offset = clamp(wanted, vec2f(f32(-reach)), vec2f(f32(reach)));
    let corner = centre + vec2i(floor(offset));
    let share = offset - floor(offset);
    let top = mix(clampedChannelAt(corner, channel, place.w), clampedChannelAt(corner + vec2i(1, 0), channel, place.w), share.x);
    let bottom = mix(clampedChannelAt(corner + vec2i(0, 1), channel, place.w), clampedChannelAt(corner + 1, channel, place.w), share.x);
    samples[lane] = mix(top, bottom, share.y);
  }
  writeAt(place, samples);
}
