@compute @workgroup_size(THREADS)
fn constant(thread: Thread) {
  let place = placeOf(thread);
  writeAt(place, numbers[call.weights + place.z]);
}
