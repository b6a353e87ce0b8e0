// An operand with one channel is repeated over all channels.
fn broadcast(view: View, place: vec4i) -> vec4f {
  if (view.channels == 1) {
    return readAt(view, vec4i(place.xy, 0, place.w)).xxxx;
  }
  return readAt(view, place);
}

// `call.mode` is the kind.
fn combined(left: vec4f, right: vec4f) -> vec4f {
  switch (call.mode) {
    case BINARY_ADD: { return left + right; }
    case BINARY_SUBTRACT: { return left - right; }
    case BINARY_MULTIPLY: { return left * right; }
    case BINARY_DIVIDE, default: { return left / right; }
  }
}

@compute @workgroup_size(THREADS)
fn binary(thread: Thread) {
  let place = placeOf(thread);
  writeAt(place, combined(broadcast(call.first, place), broadcast(call.second, place)));
}
