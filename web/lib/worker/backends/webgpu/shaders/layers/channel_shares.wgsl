// The workgroup of a head's first key makes a slice of queries for all its keys, over `call.mode` images.
// It takes no `Thread`, as a branch before a barrier must not depend on anything that holds a thread's index.
@compute @workgroup_size(THREADS)
fn channelShares(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
  let depth = call.sides.x;
  let slices = depth / 4;
  let own = i32(group.x);
  if (own / slices % depth != 0) {
    return;
  }
  let heads = call.first.channels / 2 / depth;
  let head = own / slices / depth % heads;
  let place = own / slices / depth / heads;
  let squares = call.first.size / call.spread;
  var sums: ChannelSums;
  for (var index = i32(thread); index < squares.x * squares.y * call.mode; index += THREADS) {
    let row = index / squares.x;
    let pixel = vec2i(index % squares.x, row % squares.y) * call.spread + vec2i(place % call.spread, place / call.spread);
    addChannelProducts(&sums, vec4i(pixel, head * slices + own % slices, row / squares.y), heads * slices);
  }
  for (var entry = 0; entry <= QUERY_SQUARES; entry++) {
    partialSums[thread] = sums[entry];
    workgroupBarrier();
    for (var other = 1; other < select(0, THREADS, thread == 0); other++) {
      sums[entry] += partialSums[other];
    }
    workgroupBarrier();
  }
  if (thread == 0) {
    turnIntoShares(&sums, head);
    for (var key = 0; key < depth; key++) {
      writeAt(vec4i(0, 0, own + key * slices, 0), sums[key]);
    }
  }
}
