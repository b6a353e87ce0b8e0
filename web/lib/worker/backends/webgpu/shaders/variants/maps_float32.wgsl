alias Stored = vec4f;

fn narrow(value: vec4f) -> Stored {
  return value;
}
