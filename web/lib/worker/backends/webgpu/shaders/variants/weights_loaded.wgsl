// Every thread loads all the weights. That is free where the GPU sees that they want the same ones, as AMD's do.

fn chooseWeightLane() {}

fn weightsAt(matrix: i32) -> Matrix {
  return Matrix(weightVector(matrix, 0), weightVector(matrix, 1), weightVector(matrix, 2), weightVector(matrix, 3));
}
