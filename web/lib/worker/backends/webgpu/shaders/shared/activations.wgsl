fn leaky(x: vec4f, slopes: vec4f) -> vec4f {
  return select(x, x * slopes, x < vec4f());
}

// The share of the normal distribution beyond x, from 0 on: formula 7.1.28 of Abramowitz and Stegun.
fn normalTail(x: vec4f) -> vec4f {
  let near = min(x, vec4f(8));
  var power = 5.105520901e-5 + near * 5.621299664e-6;
  power = 3.422739239e-3 + near * (3.968613701e-5 + near * power);
  power = 1.044273782 + near * (5.207516304e-2 + near * (2.207699846e-2 + near * power));
  power *= power;
  power *= power;
  power *= power;
  return 1 / (power * power);
}

// `max` would turn a NaN into 0.
fn gelu(x: vec4f) -> vec4f {
  return select(x, vec4f(), x < vec4f()) - min(abs(x), vec4f(8)) * normalTail(abs(x));
}

fn erf(x: vec4f) -> vec4f {
  return sign(x) * (1 - 2 * normalTail(abs(x) * sqrt(2)));
}

// With e = exp(x), tanh(log(1 + e)) is n / (n + 2), where n = e (e + 2).
fn mish(x: vec4f) -> vec4f {
  let e = exp(min(x, vec4f(20)));
  let n = e * (e + 2);
  return x * (n / (n + 2));
}

// WGSL leaves open what an overflow gives.
fn sigmoid(x: vec4f) -> vec4f {
  return 1 / (1 + exp(min(-x, vec4f(80))));
}
