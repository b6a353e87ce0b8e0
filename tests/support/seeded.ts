/** Gives whole numbers from 0 up to, but not including, a limit. */
export function seeded(seed: number): (limit: number) => number {
  let state = (seed * 7919) % 2147483647;
  return (limit) => {
    state = (state * 48271) % 2147483647;
    return Math.floor((state / 2147483647) * limit);
  };
}
