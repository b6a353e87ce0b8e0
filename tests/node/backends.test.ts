// The seam between a job and its back ends, with a made-up GPU that has the engine behind it.
import assert from "node:assert/strict";
import { mock, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { catalogue } from "../../web/lib/api/catalogue.ts";
import { type Backend, NO_ABILITIES } from "../../web/lib/worker/backends/backend.ts";
import { createBackends } from "../../web/lib/worker/backends/dispatch/registry.ts";
import { JobMonitor } from "../../web/lib/worker/job/monitor.ts";
import { coreOnThisThread } from "../support/core.ts";
import { decode, encodePng, maxDifference, pattern } from "../support/pictures.ts";
import { bytesOf } from "../support/upscaler.ts";
import { workerParts } from "../support/worker-parts.ts";

const core = await coreOnThisThread();
const content = await encodePng(pattern(60, 44));
const TILES = 12;
const auto = { model: "lite", tile: 16 } as const;
const named = { ...auto, backend: "webgpu" } as const;

/** Only runs move this clock. dispatcher.test.ts has the tests of speed. */
let clock = 0;
mock.method(performance, "now", () => clock);

interface Machine {
  inFlight?: number;
  /** What a run takes. */
  gpuTime?: number;
  cpuTime?: number;
  /** Comes before each of the GPU's runs. Test tiles have no index. */
  onRun?(index: number | undefined): unknown;
}

/** Of any three of the GPU's tiles, the later ones end first. */
function machine({ inFlight = 1, gpuTime = 1, cpuTime = 0, ...more }: Machine) {
  const real = createBackends(core, {});
  const runs = { started: 0, tests: 0, running: 0, most: 0 };
  const adapter = { name: "Acme", identity: "acme", isSoftware: false, hasFloat16: false };
  const engine: Backend = {
    ...real.engine,
    async open(...request) {
      const runner = await real.engine.open(...request);
      return {
        ...runner,
        async run(inference) {
          await runner.run(inference);
          await sleep(cpuTime / 3);
          clock += cpuTime;
        },
      };
    },
  };
  const webgpu: Backend = {
    name: "webgpu",
    device: "gpu",
    needsGraph: true,
    abilities: NO_ABILITIES,
    inFlight,
    isCached: true,
    float16Levels: 1,
    findAdapter: async () => adapter,
    start: async () => ({ adapter, kernelsVersion: "1" }),
    async open(network, options, context) {
      const { geometry, run } = await real.engine.open(network, options, context);
      return {
        geometry,
        async run(inference) {
          const index = options.isTest ? void runs.tests++ : runs.started++;
          runs.most = Math.max(runs.most, ++runs.running);
          try {
            await sleep(40 - 15 * ((index ?? 2) % 3));
            await more.onRun?.(index);
            await run(inference);
            clock += gpuTime;
          } finally {
            runs.running--;
          }
        },
      };
    },
  };
  return { ...workerParts(core, { ...real, engine, webgpu } as never), runs };
}

const expected = await bytesOf(await machine({}).upscale(content, named));

test("a back end gets as many tiles at once as it states, and the file is the same", async () => {
  const { upscale, runs } = machine({ inFlight: 3 });
  const fractions: number[] = [];
  const monitor = new JobMonitor(new AbortController().signal, (event) => {
    if (event.kind === "progress" && event.progress.stage === "infer")
      fractions.push(event.progress.fraction);
  });
  const result = await upscale(content, named, monitor);
  assert.deepEqual(runs, { started: TILES, tests: 1, running: 0, most: 3 });
  assert.deepEqual([result.backend, result.gpu], ["webgpu", "Acme"]);
  assert.deepEqual(await bytesOf(result), expected);
  assert.equal(fractions.at(-1), 1);
});

test("when one of several tiles in flight fails, the CPU finishes the same file", async () => {
  const { upscale, runs } = machine({ inFlight: 3, onRun: (index) => assert.notEqual(index, 4, "it broke") });
  const result = await upscale(content, named);
  assert.deepEqual([result.backend, result.gpu], ["engine", undefined]);
  assert.match(result.notices.find(({ code }) => code === "gpu-fallback")!.message, /it broke/);
  assert.ok(runs.started < TILES);
  assert.deepEqual(await bytesOf(result), expected);
});

test("a cancelled job ends only when none of its tiles is in flight", async () => {
  const [canceller, reason] = [new AbortController(), new Error("enough")];
  const { upscale, runs } = machine({
    inFlight: 3,
    onRun: (index) => index === 3 && canceller.abort(reason),
  });
  await assert.rejects(upscale(content, named, new JobMonitor(canceller.signal, () => {})), reason);
  assert.equal(runs.running, 0);
});

test("a job that moves to the GPU, or back from it, gives the same picture", async () => {
  for (const [backend, failing] of [
    ["webgpu", -1],
    ["engine", 2],
  ] as const) {
    const { prepare, upscale, runs } = machine({
      cpuTime: 300,
      onRun: (index) => assert.notEqual(index, failing),
    });
    await prepare(auto);
    const result = await upscale(content, auto);
    assert.equal(result.backend, backend);
    assert.ok(runs.started > 2 && runs.started <= TILES, `${runs.started} tiles`);
    assert.ok(maxDifference(await decode(await bytesOf(result)), await decode(expected)) <= 1);
  }
});

test("the catalogue states only fields that a geometry has", () => {
  const known = core.defaultGeometry();
  const stated = catalogue.flatMap(({ geometry, unread }) => Object.entries({ ...geometry, ...unread }));
  assert.ok(stated.length > 0);
  for (const [field, value] of stated) assert.equal(typeof value, typeof known[field], field);
});
