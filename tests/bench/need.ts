import type { Fixture } from "../support/data.ts";

/** Thrown where a section lacks weights or pictures. */
export class Skip extends Error {}

export function need({ path, skip }: Fixture): string {
  if (skip) throw new Skip(skip);
  return path;
}
