// `call.mode` is a head's depth.
@compute @workgroup_size(THREADS)
fn channelMix(thread: Thread) {
  let place = placeOf(thread);
  let slices = call.mode / 4;
  let own = place.xy % call.spread;
  let firstKey = (place.z - place.z % slices) * 4;
  let firstShare = ((own.y * call.spread + own.x) * call.first.channels + firstKey) * slices + place.z % slices;
  var sum = vec4f();
  for (var key = 0; key < call.mode; key++) {
    sum += readAt(call.second, vec4i(0, 0, firstShare + key * slices, 0)) * channelAt(place.xy, firstKey + key, place.w);
  }
  writeAt(place, sum);
}
