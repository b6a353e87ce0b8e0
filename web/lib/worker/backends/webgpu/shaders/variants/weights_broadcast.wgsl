// A thread loads a quarter of each matrix, and gets the rest from its subgroup, which has at least four threads.

var<private> weightLane: i32;

fn chooseWeightLane() {
  weightLane = subgroupExclusiveAdd(1i) % 4;
}

fn weightsAt(matrix: i32) -> Matrix {
  let own = weightVector(matrix, weightLane);
  return Matrix(subgroupBroadcast(own, 0), subgroupBroadcast(own, 1), subgroupBroadcast(own, 2), subgroupBroadcast(own, 3));
}
