// `call.mode` is the side, and negative to undo the shuffle.
@compute @workgroup_size(THREADS)
fn gridShuffle(thread: Thread) {
  let place = placeOf(thread);
  let pixel = pixelInWholeMap(place);
  let run = select(vec2i(call.mode), call.first.size / -call.mode, call.mode < 0);
  writeAt(place, readAt(call.first, vec4i(pixel % run * (call.first.size / run) + pixel / run, place.zw)));
}
