// Which device gets which tiles, with simulated devices on a virtual clock.
import assert from "node:assert/strict";
import { test } from "node:test";
import { coreOnThisThread } from "../support/core.ts";
import { draw, encodePng } from "../support/pictures.ts";
import { type Machine, pass, simulatedWorker } from "../support/simulated-devices.ts";

const core = await coreOnThisThread();
const black = (width: number, height: number) => encodePng(draw(width, height, () => [0, 0, 1]));
const [fullHd, medium, small, icon] = await Promise.all([
  black(1920, 1080),
  black(600, 400),
  black(100, 80),
  black(16, 16),
]);
const TILES = { tile: 100 };
const worker = (machine: Machine, stored?: Map<string, never>) => simulatedWorker(core, machine, stored);

for (const gpuSpeed of [0.1, 0.3, 1, 3, 10]) {
  test(`beside a GPU of ${gpuSpeed}× the CPU's speed, 1080p takes at most 1.15× the ideal`, async (t) => {
    const own = worker({ gpuSpeed });
    for (const job of ["first", "second"]) {
      const { ofCpuTime, tiles, gpuShare } = await own.upscale(fullHd);
      const ofIdeal = ofCpuTime * (1 + gpuSpeed);
      t.diagnostic(`${job} job: ${ofIdeal.toFixed(3)}×, ${Math.round(100 * gpuShare)}% on the GPU`);
      assert.ok(ofIdeal <= 1.15, `the ${job} job took ${ofIdeal}×`);
      if (job === "first") continue;
      // The slower device works only if it adds a quarter.
      const devices = [...new Set(tiles.map(({ device }) => device))].sort();
      assert.deepEqual(devices, gpuSpeed < 0.25 ? ["cpu"] : gpuSpeed > 4 ? ["gpu"] : ["cpu", "gpu"]);
      for (const row of new Set(tiles.map((tile) => tile.row))) {
        const inRow = tiles.filter((tile) => tile.row === row).sort((a, b) => a.column - b.column);
        const cuts = inRow.filter((tile, index) => index > 0 && tile.device !== inRow[index - 1]!.device);
        assert.ok(cuts.length <= 1, `row ${row} changes its device ${cuts.length} times`);
      }
    }
  });
}

test("the CPU works on while the GPU compiles, and a GPU that is never ready costs nothing", async () => {
  const late = await worker({ gpuSpeed: 10, compiling: 1000 }).upscale(medium, TILES);
  assert.ok(late.gpuShare > 0.2 && late.gpuShare < 0.6, `${late.gpuShare}`);
  assert.deepEqual([late.backend, late.gpu], ["webgpu", "Acme"]);
  const never = await worker({ gpuSpeed: 10, compiling: 60_000 }).upscale(medium, TILES);
  assert.ok(never.ofCpuTime < 1.05, `${never.ofCpuTime}`);
  await pass(60_000);
});

test("no job waits for a very slow GPU, and its measuring is stopped", async () => {
  const own = worker({ gpuSpeed: 0.01 });
  await own.prepare();
  const { ofCpuTime, gpuShare } = await own.upscale(medium, TILES);
  assert.ok(ofCpuTime < 1.05 && gpuShare === 0, `${ofCpuTime}`);
  assert.equal([...own.stored.values()][0].gpu.pixels, 0);
});

test("a device that lost is tried again after half a minute of work, in a later worker too", async () => {
  const machine = { gpuSpeed: 0.1 };
  const first = worker(machine);
  await first.upscale(fullHd);
  machine.gpuSpeed = 10;
  const later = worker(machine, first.stored);
  assert.equal((await later.upscale(medium, TILES)).gpuShare, 0);
  assert.equal(later.counts.gpuRuns, 0, "it is not even validated before it is due");
  assert.equal((await later.upscale(fullHd)).backend, "webgpu");

  // The CPU has lost now, and the GPU slows down.
  machine.gpuSpeed = 1;
  const { gpuShare } = await later.upscale(fullHd);
  assert.ok(gpuShare > 0.3 && gpuShare < 0.8, `${gpuShare}`);
});

test("a profile serves a later worker and another noise level, but no other adapter or kernels", async () => {
  const first = worker({ gpuSpeed: 10 });
  await first.upscale(medium, TILES);
  for (const [change, backend] of [
    [{}, "webgpu"],
    [{ adapterName: "Other" }, "engine"],
    [{ kernelsVersion: "2" }, "engine"],
  ] as const) {
    const later = worker({ gpuSpeed: 10, ...change }, new Map(first.stored));
    await later.prepare();
    // A single tile goes to the GPU only if its speed is known.
    assert.equal((await later.upscale(small)).backend, backend, JSON.stringify(change));
    await pass(100);
  }
  const later = worker({ gpuSpeed: 10 }, first.stored);
  await later.upscale(medium, { ...TILES, noise: 3 });
  assert.equal(later.stored.size, 1);
});

test("a batch of short jobs moves to the GPU, though each ends before the GPU is ready", async () => {
  const own = worker({ gpuSpeed: 10, compiling: 400 });
  const backends: string[] = [];
  for (let count = 0; count < 14; count++) backends.push((await own.upscale(small)).backend);
  assert.deepEqual([backends[0], backends.at(-1)], ["engine", "webgpu"]);
  assert.equal((await own.upscale(icon)).backend, "engine");
});

test("one short job starts no GPU", async () => {
  const own = worker({ gpuSpeed: 10 });
  await own.upscale(small);
  await pass(100);
  assert.equal(own.counts.gpuStarts, 0);
});

const wrongly = (inference) => {
  const side = Math.sqrt(inference.outputPixels());
  inference.setOutput(new Float32Array(3 * side * side).fill(0.01), { width: side, height: side });
};

for (const [what, machine, starts] of [
  ["software", { isSoftware: true }, false],
  ["in need of a download", { isCached: false }, false],
  ["wrong", { onGpuRun: wrongly }, true],
  ["lost in its validation", { onGpuRun: () => assert.fail("lost") }, true],
  ["lost while it is measured", { onGpuRun: (_, isTest) => assert.ok(isTest, "lost") }, true],
] as const) {
  test(`auto stays on the CPU, with no notice, beside a GPU that is ${what}`, async () => {
    const own = worker({ gpuSpeed: 10, ...machine });
    await own.prepare();
    const { gpuShare, notices } = await own.upscale(medium, TILES);
    assert.deepEqual([gpuShare, own.counts.gpuStarts > 0], [0, starts]);
    assert.ok(own.counts.gpuRuns <= 2, "it is not tried over and over");
    assert.ok(!notices.some(({ code }) => code === "gpu-fallback"));
  });
}

test("the tiles of a GPU that fails go to the CPU, each once, and the next job has the GPU again", async () => {
  let runs = 0;
  const own = worker({ gpuSpeed: 2, onGpuRun: () => assert.notEqual(++runs, 6, "it broke") });
  const { tiles, notices, backend } = await own.upscale(medium, TILES);
  assert.equal(new Set(tiles.map(({ row, column }) => `${row} ${column}`)).size, 24);
  assert.ok(tiles.length === 24 && tiles.some(({ device }) => device === "gpu"));
  assert.equal(backend, "engine");
  assert.match(notices.find(({ code }) => code === "gpu-fallback")!.message, /it broke/);
  assert.equal((await own.upscale(medium, TILES)).backend, "webgpu");
});

test("a job that is cancelled while both devices work leaves the next one whole", async () => {
  const [stop, reason] = [new AbortController(), new Error("enough")];
  let runs = 0;
  const own = worker({ gpuSpeed: 1, onGpuRun: () => void (++runs === 5 && stop.abort(reason)) });
  await assert.rejects(own.upscale(medium, TILES, stop.signal), reason);
  const { tiles, gpuShare } = await own.upscale(medium, TILES);
  assert.ok(tiles.length === 24 && gpuShare > 0.3, `${gpuShare}`);
});

test("a named GPU gets every tile, however slow", async () => {
  assert.equal(
    (await worker({ gpuSpeed: 0.2 }).upscale(medium, { ...TILES, backend: "webgpu" })).gpuShare,
    1,
  );
});
