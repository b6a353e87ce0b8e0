// Copies between the arena and the other buffers: `load` from the upload, `store` to the download, and `take` and
// `leave` from and to the strips that neighbouring tiles share.

@compute @workgroup_size(THREADS)
fn load(thread: Thread) {
  let place = placeOf(thread);
  writeAt(place, readUpload(call.first, place));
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
