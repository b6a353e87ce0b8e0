import type { CatalogueFile } from "./catalogue.ts";

/** Where catalogue models come from: an address in browsers, a folder in Node. */
export interface ModelStore {
  /** The paths of the files that are at hand without a network. */
  kept(): Promise<ReadonlySet<string>>;
  /** Those that can be fetched, or nothing where that could not be found out just now. */
  served(): Promise<readonly string[] | undefined>;
  /** A file's verified content. Fails with "model-missing" or "download-failed". */
  read(file: CatalogueFile, transfer: Transfer): Promise<Uint8Array<ArrayBuffer>>;
}

export interface Transfer {
  signal: AbortSignal;
  /** Takes the number of bytes that have come so far. */
  onBytes(count: number): void;
  /** Learns of a wait before another attempt. */
  onRetry?(wait: { reason: string; seconds: number }): void;
}
