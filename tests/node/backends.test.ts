// The seam between a job and its back ends, with a made-up GPU that has the engine behind it.
import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { catalogue } from "../../web/lib/api/catalogue.ts";
import { settingsOf } from "../../web/lib/api/settings.ts";
import { type Backend, NO_ABILITIES } from "../../web/lib/worker/backends/backend.ts";
import { createBackends } from "../../web/lib/worker/backends/registry.ts";
import { Selector } from "../../web/lib/worker/backends/selector.ts";
import { Jobs } from "../../web/lib/worker/job/jobs.ts";
import { JobMonitor } from "../../web/lib/worker/job/monitor.ts";
import { Networks } from "../../web/lib/worker/models/networks.ts";
import { Planner } from "../../web/lib/worker/models/planner.ts";
import { coreOnThisThread } from "../support/core.ts";
import { encodePng, pattern } from "../support/pictures.ts";
import { bytesOf } from "../support/upscaler.ts";

const core = await coreOnThisThread();
const content = await encodePng(pattern(60, 44));
const TRIAL_RUNS = 2;

/** Runs a job of twelve tiles. `onTile` comes before each, and of any three the later ones end first. */
async function runOnGpu(inFlight: number, onTile?: (index: number, canceller: AbortController) => void) {
  const backends = createBackends(core, {});
  const canceller = new AbortController();
  const runs = { started: 0, running: 0, most: 0 };
  const gpu: Backend = {
    name: "ort-webgpu",
    device: "gpu",
    needsGraph: true,
    abilities: NO_ABILITIES,
    inFlight,
    async open(network, options, context) {
      const { geometry, run } = await backends.engine.open(network, options, context);
      return {
        geometry,
        async run(inference) {
          const index = runs.started++ - TRIAL_RUNS;
          runs.most = Math.max(runs.most, ++runs.running);
          try {
            await sleep(40 - 15 * (index % 3));
            if (index >= 0) onTile?.(index, canceller);
            await run(inference);
          } finally {
            runs.running--;
          }
        },
      };
    },
  };
  const planner = new Planner(new Networks(core, backends["ort-wasm"], undefined as never));
  const jobs = new Jobs(core, planner, new Selector(core, { ...backends, "ort-webgpu": gpu }));
  const fractions: number[] = [];
  const monitor = new JobMonitor(canceller.signal, (event) => {
    if (event.kind === "progress" && event.progress.stage === "infer")
      fractions.push(event.progress.fraction);
  });
  const settings = settingsOf({ backend: "ort-webgpu", tile: 16 });
  const picture = { id: 0, name: undefined, content };
  const outcome = await jobs
    .upscale({ model: "lite", settings, picture, wantsTiles: false }, monitor)
    .catch((error) => error);
  return { outcome, runs, fractions };
}

const expected = await bytesOf((await runOnGpu(1)).outcome);

test("a back end gets as many tiles at once as it states, and the file is the same", async () => {
  const { outcome, runs, fractions } = await runOnGpu(3);
  assert.deepEqual(runs, { started: 12 + TRIAL_RUNS, running: 0, most: 3 });
  assert.equal(outcome.backend, "ort-webgpu");
  assert.deepEqual(await bytesOf(outcome), expected);
  assert.equal(fractions.at(-1), 1);
});

test("when one of several tiles in flight fails, the CPU finishes the same file", async () => {
  const { outcome, runs } = await runOnGpu(3, (index) => {
    if (index === 4) throw new Error("it broke");
  });
  assert.equal(outcome.backend, "engine");
  assert.match(outcome.notices.find(({ code }) => code === "gpu-fallback").message, /it broke/);
  assert.ok(runs.started < 12);
  assert.deepEqual(await bytesOf(outcome), expected);
});

test("a cancelled job ends only when none of its tiles is in flight", async () => {
  const reason = new Error("enough");
  const { outcome, runs } = await runOnGpu(3, (index, canceller) => index === 3 && canceller.abort(reason));
  assert.equal(outcome, reason);
  assert.equal(runs.running, 0);
});

test("the catalogue states only fields that a geometry has", () => {
  const known = core.defaultGeometry();
  const stated = catalogue.flatMap(({ geometry, unread }) => Object.entries({ ...geometry, ...unread }));
  assert.ok(stated.length > 0);
  for (const [field, value] of stated) assert.equal(typeof value, typeof known[field], field);
});
