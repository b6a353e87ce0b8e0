// npm run build [-- --quick] [-- relaxed|simd|single|ts ...]
import { parseArgs } from "node:util";
import { buildCores, buildCoreTypes, VARIANTS } from "./cores.ts";
import { Dist } from "./dist.ts";
import { buildLibrary } from "./library.ts";
import { buildLicenses } from "./licenses.ts";
import { buildPage, buildServiceWorker } from "./site.ts";
import { buildTypes } from "./types.ts";

const { values, positionals } = parseArgs({
  options: { quick: { type: "boolean" } },
  allowPositionals: true,
});
const unknown = positionals.find((name) => ![...VARIANTS, "ts"].includes(name));
if (unknown)
  throw new Error(`Cannot build "${unknown}". Name any of ${VARIANTS.join(", ")} and ts, or nothing.`);
const whole = positionals.length === 0;

const dist = new Dist();
await buildCores(
  dist,
  whole ? VARIANTS : VARIANTS.filter((name) => positionals.includes(name)),
  !!values.quick,
);
await buildLibrary(dist);
await buildPage(dist);
if (whole && !values.quick) {
  await buildCoreTypes();
  buildTypes(dist);
  await buildLicenses(dist);
  dist.removeStale();
}
await buildServiceWorker(dist);
