import type { Size } from "kakudai";
import type { Entry } from "./entries.ts";

export interface MadePage extends Size {
  bytes: number;
  /** Its size before it was upscaled. */
  original: Size;
}

/** The entries of a book that say something about its pages' sizes. */
export interface Descriptions {
  /** These are written after all pages. The function gives the new content, or nothing to keep the old. */
  updates: Map<Entry, (made: Map<Entry, MadePage>) => Promise<Blob | undefined>>;
  /** Pages that must keep their size, because the book depends on it in a way that cannot be updated. */
  fixed?: Set<Entry>;
}
