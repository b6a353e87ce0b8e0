@compute @workgroup_size(THREADS)
fn pixelUnshuffle(thread: Thread) {
  let place = placeOf(thread);
  let factor = call.stride;
  var value: vec4f;
  for (var lane = 0; lane < 4; lane++) {
    let channel = 4 * place.z + lane;
    let phase = vec2i(channel, channel / factor) % factor;
    value[lane] = channelAt(place.xy * factor + phase, channel / (factor * factor), place.w);
  }
  writeAt(place, value);
}
