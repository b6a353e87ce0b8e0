// A place's x and y count windows.
@compute @workgroup_size(THREADS)
fn windowChannelAttention(thread: Thread) {
  let place = placeOf(thread);
  let side = call.spread;
  let head = 4 * place.z / call.sides.x;
  var sums: ChannelSums;
  for (var index = 0; index < side * side; index++) {
    addChannelProducts(&sums, vec4i(place.xy * side + vec2i(index % side, index / side), place.zw), call.slices);
  }
  turnIntoShares(&sums, head);
  for (var index = 0; index < side * side; index++) {
    let pixel = place.xy * side + vec2i(index % side, index / side);
    var sum = vec4f();
    for (var key = 0; key < call.sides.y; key++) {
      sum += sums[key] * channelAt(pixel, 8 * call.slices + head * call.sides.x + key, place.w);
    }
    writeAt(vec4i(pixel, place.zw), sum);
  }
}
