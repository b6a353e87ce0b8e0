@compute @workgroup_size(THREADS)
fn resizeLike(thread: Thread) {
  let place = placeOf(thread);
  let size = call.second.size;
  let centre = max((vec2f(pixelInWholeMap(place)) + 0.5) * vec2f(size) / vec2f(call.first.size) - 0.5, vec2f());
  let near = vec2i(centre);
  let far = min(near + 1, size - 1);
  let share = centre - vec2f(near);
  let top = mix(readAt(call.second, vec4i(near, place.zw)), readAt(call.second, vec4i(far.x, near.y, place.zw)), share.x);
  let bottom = mix(readAt(call.second, vec4i(near.x, far.y, place.zw)), readAt(call.second, vec4i(far, place.zw)), share.x);
  writeAt(place, mix(top, bottom, share.y));
}
