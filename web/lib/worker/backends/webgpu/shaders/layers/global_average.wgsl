var<workgroup> partialSums: array<vec4f, THREADS>;

// A workgroup averages one slice over `call.mode` images. Summing row by row keeps the rounding small.
@compute @workgroup_size(THREADS)
fn globalAverage(thread: Thread) {
  let slice = i32(thread.group.x);
  let size = call.first.size;
  var sum = vec4f();
  for (var row = 0; row < size.y * call.mode; row++) {
    var rowSum = vec4f();
    for (var x = i32(thread.index); x < size.x; x += THREADS) {
      rowSum += readAt(call.first, vec4i(x, row % size.y, slice, row / size.y));
    }
    sum += rowSum;
  }
  partialSums[thread.index] = sum;
  workgroupBarrier();
  if (thread.index == 0) {
    for (var other = 1; other < THREADS; other++) {
      sum += partialSums[other];
    }
    writeAt(vec4i(0, 0, slice, 0), sum / f32(size.x * size.y * call.mode));
  }
}
