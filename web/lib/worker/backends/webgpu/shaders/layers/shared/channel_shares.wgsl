// Attention across channels, for one slice of a head's queries. `call.sides` is the head's depth and its keys.

// ChannelHeads::kLargestDepth
const MOST_HEAD_CHANNELS = 64;
const KEY_SQUARES = MOST_HEAD_CHANNELS;
const QUERY_SQUARES = KEY_SQUARES + MOST_HEAD_CHANNELS / 4;

// The queries' products with each key, which become its shares; then the squares of the keys and of the queries.
alias ChannelSums = array<vec4f, QUERY_SQUARES + 1>;

// `place` is the queries', and a pixel's keys lie `keysAhead` slices beyond its queries.
fn addChannelProducts(sums: ptr<function, ChannelSums>, place: vec4i, keysAhead: i32) {
  let slices = call.sides.x / 4;
  let queries = readAt(call.first, place);
  (*sums)[QUERY_SQUARES] += queries * queries;
  for (var slice = 0; slice < slices; slice++) {
    let keys = readAt(call.first, place + vec4i(0, 0, keysAhead + slice - place.z % slices, 0));
    (*sums)[KEY_SQUARES + slice] += keys * keys;
    for (var lane = 0; lane < 4; lane++) {
      (*sums)[4 * slice + lane] += queries * keys[lane];
    }
  }
}

fn turnIntoShares(sums: ptr<function, ChannelSums>, head: i32) {
  let factors = numbers[call.bias + head / 4][head % 4] / max(sqrt((*sums)[QUERY_SQUARES]), vec4f(1e-12));
  var peak = vec4f(-1e30);
  for (var key = 0; key < call.sides.y; key++) {
    (*sums)[key] *= factors / max(sqrt((*sums)[KEY_SQUARES + key / 4][key % 4]), 1e-12);
    peak = max(peak, (*sums)[key]);
  }
  var total = vec4f();
  for (var key = 0; key < call.sides.x; key++) {
    (*sums)[key] = select(vec4f(), exp(max((*sums)[key] - peak, vec4f(-80))), key < call.sides.y);
    total += (*sums)[key];
  }
  for (var key = 0; key < call.sides.x; key++) {
    (*sums)[key] /= total;
  }
}
