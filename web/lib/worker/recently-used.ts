/** Keeps things in the core's heap for later jobs. Only `trim` and `clear` free any, so a running job's are safe. */
export class RecentlyUsed<T> {
  /** The latest used comes last. */
  readonly #entries = new Map<string, { value: T; bytes: number }>();
  readonly #spareBytes: number;
  readonly #free: (value: T) => void;

  constructor(spareBytes: number, free: (value: T) => void) {
    this.#spareBytes = spareBytes;
    this.#free = free;
  }

  get(key: string): T | undefined {
    const entry = this.#entries.get(key);
    if (!entry) return undefined;
    this.#entries.delete(key);
    this.#entries.set(key, entry);
    return entry.value;
  }

  add(key: string, value: T, bytes: number): T {
    this.#entries.set(key, { value, bytes });
    return value;
  }

  clear(): void {
    for (const { value } of this.#entries.values()) this.#free(value);
    this.#entries.clear();
  }

  /** Keeps what is needed now, and as much of the rest as fits in the spare bytes. */
  trim(needed: { key: string }[]): void {
    let capacity = this.#spareBytes;
    for (const [key, { value, bytes }] of [...this.#entries].reverse()) {
      if (needed.some((item) => item.key === key)) continue;
      if (bytes <= capacity) {
        capacity -= bytes;
      } else {
        this.#entries.delete(key);
        this.#free(value);
      }
    }
  }
}
