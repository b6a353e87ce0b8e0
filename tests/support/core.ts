import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { setAssetUrls } from "../../web/lib/worker/assets.ts";
import { loadCore } from "../../web/lib/worker/core/load-core.ts";
import { distFolder } from "./data.ts";

/** The built core on this very thread, for tests of the worker's parts. */
export function coreOnThisThread(threads = 1) {
  setAssetUrls(
    new Proxy({}, { get: (_, name) => pathToFileURL(join(distFolder, "lib", String(name))).href }),
  );
  return loadCore(threads, threads === 1 ? { build: "single" } : {});
}
