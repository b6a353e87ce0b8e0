// Most GPUs do two of these multiply-adds in one instruction. Only short sums are made in this type.
alias Factor = f16;
const HAS_SHORT_SUMS = true;

fn firstMatrix() -> i32 {
  return call.halfWeights / 2;
}
