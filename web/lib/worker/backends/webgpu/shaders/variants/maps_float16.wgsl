alias Stored = vec4h;

fn narrow(value: vec4f) -> Stored {
  // Drivers may round towards zero, which would darken every layer a little. This leaves them nothing to round.
  return Stored(bitcast<vec4f>((bitcast<vec4u>(value) + 0x1000) & vec4u(0xFFFFE000)));
}
