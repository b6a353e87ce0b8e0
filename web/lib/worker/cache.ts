/** A cache only saves work, so one that is absent, forbidden, damaged or full is no failure. */
export async function withCache<T>(name: string, use: (cache: Cache) => Promise<T>): Promise<T | undefined> {
  try {
    return await use(await caches.open(name));
  } catch {
    return undefined;
  }
}
