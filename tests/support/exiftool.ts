// Reads and writes metadata with exiftool, which shares no code with the product.
import { exiftool } from "./outside-programs.ts";

/** What a file holds, under names such as "XMP-dc:Creator", as stored and not in exiftool's words. */
export function tagsOf(file: Uint8Array): Record<string, unknown> {
  const [tags] = JSON.parse(`${exiftool.run(["-json", "-a", "-G1", "-n", "-u", "-"], file)}`);
  return tags;
}

export const withTags = (file: Uint8Array, tags: Record<string, string | number>) =>
  exiftool.run([...Object.entries(tags).map(([name, value]) => `-${name}=${value}`), "-m", "-"], file);
