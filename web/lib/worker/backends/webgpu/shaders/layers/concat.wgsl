// Copies one input. The first lanes of the result's first slice may hold the input before it, and are kept.
@compute @workgroup_size(THREADS)
fn concat(thread: Thread) {
  let place = placeOf(thread);
  var value = readAt(call.result, place);
  for (var lane = 0; lane < 4; lane++) {
    let channel = 4 * place.z + lane - (call.result.channels - call.first.channels);
    if (channel >= 0) {
      value[lane] = channelAt(place.xy, channel, place.w);
    }
  }
  writeAt(place, value);
}
