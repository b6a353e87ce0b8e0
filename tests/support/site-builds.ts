// Changes to a deployed copy of the site, which its service worker takes for a build of their own.
import { createHash } from "node:crypto";
import { appendFileSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { SHORT_SILENCES } from "./sabotage.ts";

const digestOf = (content: Uint8Array | string) => createHash("sha256").update(content).digest("hex");

function rebuild(site: string, change: () => void): void {
  const digestAt = (path: string) => digestOf(readFileSync(join(site, path)));
  change();
  const worker = join(site, "service-worker.js");
  const renew = (_: string, path: string | undefined, old: string) =>
    // The one digest that is no file's stands for the whole build.
    path ? `"${path}":"${digestAt(path)}"` : `"${digestOf(old)}"`;
  writeFileSync(worker, readFileSync(worker, "utf8").replace(/(?:"([^"]+)":)?"([0-9a-f]{64})"/g, renew));
}

/** In the next build, these scripts end with `// new`. */
export function publishUpdate(site: string, changed: string[]): void {
  rebuild(site, () => {
    for (const path of changed) appendFileSync(join(site, path), "// new");
  });
}

/** The page, the library and the service worker then give a stalled download up within seconds. */
export function shortenSilences(site: string): void {
  rebuild(site, () => {
    for (const path of ["main.js", "lib/worker.js", "service-worker.js"])
      writeFileSync(join(site, path), SHORT_SILENCES + readFileSync(join(site, path), "utf8"));
  });
}
