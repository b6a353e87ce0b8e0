// `call.mode` is the kind.
fn activated(x: vec4f, slice: i32) -> vec4f {
  switch (call.mode) {
    case ACTIVATION_LEAKY: { return leaky(x, numbers[call.slopes + slice]); }
    case ACTIVATION_SIGMOID: { return sigmoid(x); }
    case ACTIVATION_SWISH: { return x * sigmoid(x); }
    case ACTIVATION_TANH: { return 2 * sigmoid(2 * x) - 1; }
    case ACTIVATION_CLIP: { return clamp(x, vec4f(call.low), vec4f(call.high)); }
    case ACTIVATION_ERF: { return erf(x); }
    case ACTIVATION_MISH: { return mish(x); }
    case ACTIVATION_ROOT: { return sqrt(select(x, vec4f(), x < vec4f())); }
    case ACTIVATION_GELU, default: { return gelu(x); }
  }
}

@compute @workgroup_size(THREADS)
fn activation(thread: Thread) {
  let place = placeOf(thread);
  writeAt(place, activated(readAt(call.first, place), place.z));
}
