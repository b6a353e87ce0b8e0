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
      download[at[lane]] = bitcast<u32>(value[lane]);
    }
  }
}

// Three channels in 10 bits each. wasm/gpu/packed_pixels.h has the format.
@compute @workgroup_size(THREADS)
fn storePacked(thread: Thread) {
  let place = placeOf(thread);
  let codes = vec3u(clamp(readAt(call.first, place).xyz * call.high + call.low + 0.5, vec3f(), vec3f(1023)));
  if (place.y < call.extent.y) {
    download[address(call.result, place)] = codes.x | (codes.y << 10) | (codes.z << 20);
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
