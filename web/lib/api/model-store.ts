import type { CatalogueFile } from "./catalogue.ts";

/** Where catalogue models come from: an address in browsers, a folder in Node. */
export interface ModelStore {
  /** The paths of the files that can be read without a network. */
  kept(): Promise<ReadonlySet<string>>;
  /** The paths of the files that can be downloaded. Undefined where the list itself could not be fetched. */
  served(): Promise<readonly string[] | undefined>;
  /** A file's verified content. Fails with "model-missing" or "download-failed". */
  read(file: CatalogueFile, transfer: Transfer): Promise<Uint8Array<ArrayBuffer>>;
}

export interface Transfer {
  signal: AbortSignal;
  /** Takes the number of bytes that have come so far. */
  onBytes(count: number): void;
  /** Is called when an attempt has failed, before the wait for the next. */
  onRetry?(wait: { reason: string; seconds: number }): void;
}
