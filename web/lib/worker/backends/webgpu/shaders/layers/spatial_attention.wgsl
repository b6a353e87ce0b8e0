// SpatialAttention::kLargestDepth, in slices.
const MOST_HEAD_SLICES = 16;

// `call.mode` is the number of a head's slices. The thread of its first makes them all, so that each score is
// computed once. The softmax is a running one: what has been summed fades when a higher score comes.
@compute @workgroup_size(THREADS)
fn spatialAttention(thread: Thread) {
  let place = placeOf(thread);
  if (place.z % call.mode != 0) {
    return;
  }
  let overlap = call.overlap;
  let shift = select(call.gridShift.x, call.gridShift.y, call.sides.y > call.sides.x);
  // The query's pixel in the map, up to a multiple of the longer side, and in the view.
  let inMap = place.xy + call.shift - shift + call.spread;
  let inView = place.xy + call.shift + call.first.origin + (call.taps - call.spread) / 2;
  let own = (inMap + call.gridShift) % call.sides;
  let corner = inView - own - overlap;
  // Where the view ends with the map, zeros fill it up to here.
  let filledEnd = call.first.size + call.spread - 1 - (call.first.size - inView + inMap - 1) % call.spread;
  let keySides = call.sides + 2 * overlap;
  let biasSides = call.sides + keySides - 1;
  var query: array<vec4f, MOST_HEAD_SLICES>;
  var sums: array<vec4f, MOST_HEAD_SLICES>;
  for (var slice = 0; slice < call.mode; slice++) {
    query[slice] = readAt(call.first, vec4i(inView, place.z + slice, place.w));
  }
  let slices = slicesOf(call.result);
  var peak = -1e30;
  var total = 0.0;
  for (var index = 0; index < keySides.x * keySides.y; index++) {
    let key = vec2i(index % keySides.x, index / keySides.x);
    let pixel = corner + key;
    let isInside = all(pixel >= vec2i()) && all(pixel < call.first.size);
    if (overlap == 0 && (any(pixel < vec2i()) || any(pixel >= filledEnd))) {
      continue;
    }
    let apart = own - key + keySides - 1;
    let at = (place.z / call.mode * biasSides.y + apart.y) * biasSides.x + apart.x;
    var score = numbers[call.bias + at / 4][at % 4];
    for (var slice = 0; slice < select(0, call.mode, isInside); slice++) {
      score += dot(query[slice], readAt(call.first, vec4i(pixel, slices + place.z + slice, place.w)));
    }
    let highest = max(peak, score);
    let fading = exp(max(peak - highest, -80));
    let weight = exp(max(score - highest, -80));
    peak = highest;
    total = total * fading + weight;
    for (var slice = 0; slice < call.mode; slice++) {
      let value = readAt(call.first, vec4i(pixel, 2 * slices + place.z + slice, place.w));
      sums[slice] = sums[slice] * fading + select(vec4f(), weight * value, isInside);
    }
  }
  for (var slice = 0; slice < call.mode; slice++) {
    writeAt(place + vec4i(0, 0, slice, 0), sums[slice] / total);
  }
}
