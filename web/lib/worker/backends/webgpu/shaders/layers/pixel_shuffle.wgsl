@compute @workgroup_size(THREADS)
fn pixelShuffle(thread: Thread) {
  let place = placeOf(thread);
  let factor = call.spread;
  let phase = place.xy % factor;
  var value: vec4f;
  for (var lane = 0; lane < 4; lane++) {
    value[lane] = channelAt(place.xy / factor, ((4 * place.z + lane) * factor + phase.y) * factor + phase.x, place.w);
  }
  writeAt(place, value);
}
