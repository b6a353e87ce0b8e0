// y = (x - mean) / sqrt(variance + epsilon) * gamma + beta. A thread takes all of one pixel's channels.
// `call.low` is epsilon, `call.weights` has gamma and `call.bias` beta.
@compute @workgroup_size(THREADS)
fn layerNorm(thread: Thread) {
  let first = placeOf(thread);
  let slices = slicesOf(call.first);
  let share = vec4f(1 / f32(call.first.channels));
  var mean = 0.0;
  for (var place = first; place.z < slices; place.z++) {
    mean += dot(readAt(call.first, place), share);
  }
  var variance = call.low;
  for (var place = first; place.z < slices; place.z++) {
    let distance = ownLanes(call.first, place.z, readAt(call.first, place) - mean);
    variance += dot(distance * distance, share);
  }
  for (var place = first; place.z < slices; place.z++) {
    let normal = (readAt(call.first, place) - mean) * inverseSqrt(variance);
    writeAt(place, normal * numbers[call.weights + place.z] + numbers[call.bias + place.z]);
  }
}
