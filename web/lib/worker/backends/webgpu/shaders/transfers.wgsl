// Between the arena and the other buffers.

// Where a place's four channels are among planes of floats.
fn planesAt(view: View, place: vec4i) -> vec4i {
  return address(view, place * vec4i(1, 1, 4, 1)) + LANES * view.strides.z;
}

@compute @workgroup_size(THREADS)
fn load(thread: Thread) {
  let place = placeOf(thread);
  let at = planesAt(call.first, place);
  writeAt(place, vec4f(upload[at.x], upload[at.y], upload[at.z], upload[at.w]));
}

@compute @workgroup_size(THREADS)
fn store(thread: Thread) {
  let place = placeOf(thread);
  let at = planesAt(call.result, place);
  let value = readAt(call.first, place);
  if (place.y < call.extent.y) {
    for (var lane = 0; lane < min(call.result.channels - 4 * place.z, 4); lane++) {
      download[at[lane]] = value[lane];
    }
  }
}

@compute @workgroup_size(THREADS)
fn take(thread: Thread) {
  let place = placeOf(thread);
  if (place.y < call.extent.y) {
    arena[address(call.result, place)] = strips[address(call.first, place)];
  }
}

@compute @workgroup_size(THREADS)
fn leave(thread: Thread) {
  let place = placeOf(thread);
  if (place.y < call.extent.y) {
    strips[address(call.first, place)] = arena[address(call.result, place)];
  }
}
