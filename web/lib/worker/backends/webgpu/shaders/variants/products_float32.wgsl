alias Factor = f32;
const HAS_SHORT_SUMS = false;

fn firstMatrix() -> i32 {
  return call.weights / 4;
}
