// npm run build [-- --quick] [-- relaxed|simd|single|codecs|ts ...]
import { parseArgs } from "node:util";
import { buildBenchPage } from "./bench-page.ts";
import { buildCodecs, buildCores, buildCoreTypes, VARIANTS } from "./cores.ts";
import { Dist } from "./dist.ts";
import { enforceFloor } from "./floor.ts";
import { buildLibrary } from "./library.ts";
import { buildLicenses } from "./licenses.ts";
import { buildPage, buildServiceWorker } from "./site.ts";
import { buildTypes } from "./types.ts";

const { values, positionals } = parseArgs({
  options: { quick: { type: "boolean" } },
  allowPositionals: true,
});
const unknown = positionals.find((name) => ![...VARIANTS, "codecs", "ts"].includes(name));
if (unknown)
  throw new Error(
    `Cannot build "${unknown}". Name any of ${VARIANTS.join(", ")}, codecs and ts, or nothing.`,
  );
const whole = positionals.length === 0;

const dist = new Dist();
await buildCores(
  dist,
  whole ? VARIANTS : VARIANTS.filter((name) => positionals.includes(name)),
  !!values.quick,
);
if (whole || positionals.includes("codecs")) await buildCodecs(dist);
await buildLibrary(dist);
await buildPage(dist);
await buildBenchPage(dist);
if (whole && !values.quick) {
  await buildCoreTypes();
  buildTypes(dist);
  await buildLicenses(dist);
  dist.removeStale();
}
await buildServiceWorker(dist);
enforceFloor();
