alias Stored = vec4f;

fn narrow(value: vec4f) -> Stored {
  reportBeyond(0x1.FFFFFEp127, value);
  return value;
}
