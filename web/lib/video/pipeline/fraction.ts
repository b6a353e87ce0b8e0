const LARGEST_DENOMINATOR = 10_000;

/** The whole numbers whose quotient a pixel's shape is. Files state it so. */
export function fractionOf(value: number): [numerator: number, denominator: number] {
  let denominator = 1;
  const isWhole = (number: number) => Math.abs(number - Math.round(number)) < 1e-6;
  while (denominator < LARGEST_DENOMINATOR && !isWhole(value * denominator)) denominator++;
  return [Math.round(value * denominator), denominator];
}
