@compute @workgroup_size(THREADS)
fn input(thread: Thread) {
  let place = placeOf(thread);
  writeAt(place, readUpload(call.first, place));
}
