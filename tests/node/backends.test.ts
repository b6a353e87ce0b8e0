// The seam between a job and its back ends, with a made-up GPU that has the engine behind it.
import assert from "node:assert/strict";
import { mock, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { catalogue } from "../../web/lib/api/catalogue.ts";
import { type Backend, NO_ABILITIES } from "../../web/lib/worker/backends/backend.ts";
import { createBackends } from "../../web/lib/worker/backends/registry.ts";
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

/** Only runs move this clock, so no test depends on the machine's speed. */
let clock = 0;
mock.method(performance, "now", () => clock);

interface Machine {
  inFlight?: number;
  isSoftware?: boolean;
  isAtHand?: boolean;
  /** What a run takes. */
  gpuTime?: number;
  cpuTime?: number;
  /** Comes before each of the GPU's runs. A trial's have no index. */
  onRun?(index: number | undefined): unknown;
  stored?: Map<string, never>;
}

/** Of any three of the GPU's tiles, the later ones end first. */
function machine({
  inFlight = 1,
  isSoftware = false,
  isAtHand = true,
  gpuTime = 1,
  cpuTime = 10,
  ...more
}: Machine) {
  const real = createBackends(core, {});
  const runs = { started: 0, trials: 0, running: 0, most: 0 };
  const adapter = { name: "Acme", identity: "acme", isSoftware, hasFloat16: false };
  const engine: Backend = {
    ...real.engine,
    async open(...request) {
      const runner = await real.engine.open(...request);
      return {
        ...runner,
        async run(inference) {
          await runner.run(inference);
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
    isAtHand,
    float16Levels: 1,
    findAdapter: async () => adapter,
    start: async () => adapter,
    tune: async () => "tuned",
    async open(network, options, context) {
      const { geometry, run } = await real.engine.open(network, options, context);
      return {
        geometry,
        async run(inference) {
          assert.equal(options.tuning, "tuned");
          const index = options.isTrial ? void runs.trials++ : runs.started++;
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
  return { ...workerParts(core, { ...real, engine, webgpu } as never, more.stored), runs };
}

const expected = await bytesOf(await machine({}).upscale(content, named));
const verdictsOf = ({ stored }) => [...stored.values()].map(({ gpuWins }) => gpuWins);

test("a back end gets as many tiles at once as it states, and the file is the same", async () => {
  const { upscale, runs } = machine({ inFlight: 3 });
  const fractions: number[] = [];
  const monitor = new JobMonitor(new AbortController().signal, (event) => {
    if (event.kind === "progress" && event.progress.stage === "infer")
      fractions.push(event.progress.fraction);
  });
  const result = await upscale(content, named, monitor);
  assert.deepEqual(runs, { started: TILES, trials: 1, running: 0, most: 3 });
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

test("after prepare, auto takes a faster GPU from the first job, and so does a later worker", async () => {
  const first = machine({});
  await first.prepare(auto);
  assert.equal((await first.upscale(content, auto)).backend, "webgpu");
  assert.equal(first.runs.started, TILES);
  const later = machine({ stored: first.stored as never });
  // Another noise level is another network of the same kind.
  assert.equal((await later.upscale(content, { ...auto, noise: 3 })).backend, "webgpu");
  assert.deepEqual([later.runs.started, later.runs.trials], [TILES, 1]);
});

for (const [what, options, verdicts] of [
  ["slower", { gpuTime: 500 }, [false]],
  ["software", { isSoftware: true }, []],
  ["in need of a download", { isAtHand: false }, []],
  ["lost in its trial", { onRun: () => assert.fail("lost") }, [undefined]],
] as const) {
  test(`auto stays on the CPU beside a GPU that is ${what}`, async () => {
    const own = machine({ cpuTime: 400, ...options });
    await own.prepare(auto);
    const { backend, notices } = await own.upscale(content, auto);
    assert.deepEqual([backend, own.runs.started, verdictsOf(own)], ["engine", 0, verdicts]);
    assert.ok(!notices.some(({ code }) => code === "gpu-fallback"));
  });
}

test("a long job moves over between tiles, and can come back", async () => {
  for (const [backend, failing] of [
    ["webgpu", -1],
    ["engine", 2],
  ] as const) {
    const { upscale, runs } = machine({ cpuTime: 300, onRun: (index) => assert.notEqual(index, failing) });
    const result = await upscale(content, auto);
    assert.equal(result.backend, backend);
    assert.ok(runs.started > 2 && runs.started < TILES, `${runs.started} tiles`);
    assert.ok(maxDifference(await decode(await bytesOf(result)), await decode(expected)) <= 1);
  }
});

test("a batch of short jobs moves over too", async () => {
  const { upscale } = machine({ cpuTime: 30 });
  const backends: string[] = [];
  for (let count = 0; count < 5; count++) backends.push((await upscale(content, auto)).backend);
  assert.deepEqual([backends[0], backends[4]], ["engine", "webgpu"]);
});

test("a verdict for ONNX Runtime is not taken for our own kernels'", async () => {
  const { key, kind } = await machine({}).networkOf(auto);
  const stored = new Map(
    [key, kind].map((name) => [`gpu/1/${encodeURIComponent(name)}`, { device: "acme", gpuWins: true }]),
  );
  assert.equal((await machine({ stored: stored as never }).upscale(content, auto)).backend, "engine");
});

test("a job waits for the end of an idle trial that it has interrupted, which leaves no verdict", async () => {
  let next: Promise<unknown> | undefined;
  let reachTrial = () => {};
  const trialReached = new Promise<void>((resolve) => (reachTrial = resolve));
  const own = machine({
    async onRun() {
      const monitor = new JobMonitor(new AbortController().signal, () => assert.equal(own.runs.running, 0));
      next = own.upscale(content, { ...auto, backend: "engine" }, monitor);
      reachTrial();
      await sleep(50);
    },
  });
  await own.upscale(content, auto);
  await trialReached;
  await next;
  assert.deepEqual(verdictsOf(own), [undefined]);
});

test("the catalogue states only fields that a geometry has", () => {
  const known = core.defaultGeometry();
  const stated = catalogue.flatMap(({ geometry, unread }) => Object.entries({ ...geometry, ...unread }));
  assert.ok(stated.length > 0);
  for (const [field, value] of stated) assert.equal(typeof value, typeof known[field], field);
});
